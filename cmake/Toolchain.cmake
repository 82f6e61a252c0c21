if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
   AND NOT (CMAKE_CXX_COMPILER_ID STREQUAL Clang
            AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "Longtail needs GCC 16, and ${CMAKE_CXX_COMPILER} is version "
                      "${CMAKE_CXX_COMPILER_VERSION}. tools/toolchain installs it.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# GCC 16's libstdc++ is newer than Debian 12's. Programs find it where it is, and Clang uses it too.
set(gcc ${CMAKE_CXX_COMPILER})
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(gcc g++)
  execute_process(COMMAND ${gcc} -print-libgcc-file-name OUTPUT_VARIABLE libgcc
                  COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET libgcc PARENT_PATH gcc_dir)
  add_compile_options(--gcc-install-dir=${gcc_dir})
  add_link_options(--gcc-install-dir=${gcc_dir})
endif()
execute_process(COMMAND ${gcc} -print-file-name=libstdc++.so.6 OUTPUT_VARIABLE LONGTAIL_LIBSTDCXX
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH ${LONGTAIL_LIBSTDCXX} LONGTAIL_LIBSTDCXX)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ${LONGTAIL_LIBSTDCXX} ${PROJECT_BINARY_DIR}/lib/libstdc++.so.6 SYMBOLIC)
set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR}/lib)

# No -march or -ffast-math: the binary is portable, and Highway picks its kernels at run time.
add_compile_options(-fno-math-errno)
# An index out of bounds stops the program with a message, in a release too.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
# Debian's Abseil includes <ciso646>, whose #warning is shown even from a system header.
add_compile_options(-Wno-cpp)
if(LONGTAIL_SANITIZE)
  add_compile_options(-fsanitize=${LONGTAIL_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=${LONGTAIL_SANITIZE})
endif()

add_library(longtail_options INTERFACE)
target_include_directories(longtail_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(longtail_options INTERFACE LONGTAIL_VERSION="${PROJECT_VERSION}")
target_compile_options(longtail_options INTERFACE
                       -Wall -Wextra -Werror -Wno-missing-field-initializers)
# GCC's helper routines come from its archive, since Debian's libgcc_s lacks the newer ones.
target_link_libraries(longtail_options INTERFACE gcc)

# Compiles a target's sources as one unit, since most of the time goes to the libraries' headers.
# Private names must therefore differ within a folder. Highway's files include themselves once for
# each instruction set, and stay apart.
function(longtail_join_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} dispatched REGEX "hwy/foreach_target\\.h")
    if(dispatched)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
endfunction()

# Makes the library longtail_<folder> of every source in a folder; the arguments are what it uses.
function(longtail_folder folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(longtail_${folder} STATIC ${sources})
  longtail_join_sources(longtail_${folder})
  target_link_libraries(longtail_${folder} PUBLIC longtail_options ${ARGN})
endfunction()
