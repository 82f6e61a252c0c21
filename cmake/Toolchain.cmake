set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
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

# No -march or -ffast-math: the binary is portable, and Highway picks its kernels at run time.
add_compile_options(-fno-math-errno)
if(LONGTAIL_SANITIZE)
  add_compile_options(-fsanitize=${LONGTAIL_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=${LONGTAIL_SANITIZE})
endif()

add_library(longtail_options INTERFACE)
target_include_directories(longtail_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(longtail_options INTERFACE LONGTAIL_VERSION="${PROJECT_VERSION}")
target_compile_options(longtail_options INTERFACE
  -Wall -Wextra -Werror -Wno-missing-field-initializers
  # GCC 12 raises these two inside its own std::string and std::variant.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
  # Clang raises this one inside that library's std::stable_sort.
  $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

# Makes the library longtail_<folder> of every source in a folder; the arguments are what it uses.
function(longtail_folder folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(longtail_${folder} STATIC ${sources})
  target_link_libraries(longtail_${folder} PUBLIC longtail_options ${ARGN})
endfunction()
