find_package(GTest REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)

# Makes one test program of a folder's sources; the arguments are what it uses.
function(longtail_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${folder}_tests ${sources})
  longtail_join_sources(${folder}_tests)
  target_compile_options(${folder}_tests PRIVATE -O0)  # They build several times faster.
  target_link_libraries(${folder}_tests PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  gtest_discover_tests(${folder}_tests PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" LABELS ${folder})
endfunction()

longtail_tests(core longtail_sim ${RAPIDCHECK_LIBRARY})
# Debian's RapidCheck uses std::aligned_storage, which C++23 deprecates.
target_compile_options(core_tests PRIVATE -Wno-deprecated-declarations)
longtail_tests(server longtail_runtime)
longtail_tests(client longtail_formats longtail_report)

foreach(target calls files)
  add_library(fuzz_${target} OBJECT fuzz/${target}.cc)
  target_link_libraries(fuzz_${target} PUBLIC longtail_http longtail_formats)
  add_executable(mutate-${target} fuzz/mutate.cc)
  target_link_libraries(mutate-${target} PRIVATE fuzz_${target})
  add_test(NAME Mutations.${target} COMMAND mutate-${target})
  if(LONGTAIL_SANITIZE MATCHES fuzzer-no-link)
    add_executable(fuzz-${target})
    target_link_libraries(fuzz-${target} PRIVATE fuzz_${target} -fsanitize=fuzzer)
  endif()
endforeach()

add_executable(soak soak/main.cc soak/market.cc)
target_link_libraries(soak PRIVATE longtail_runtime nlohmann_json::nlohmann_json ${JEMALLOC_LIBRARY})

# Libraries that tests preload into the server.
foreach(name faulty_disk wrong_clock)
  string(REPLACE _ - target ${name})
  add_library(${target} MODULE faults/${name}.cc)
  target_link_libraries(${target} PRIVATE longtail_options)
  set_target_properties(${target} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endforeach()

add_executable(bench-empty-server bench/empty_server.cc)
target_link_libraries(bench-empty-server PRIVATE longtail_wire ${JEMALLOC_LIBRARY})
add_executable(bench-kernels bench/kernels.cc)
target_link_libraries(bench-kernels PRIVATE longtail_engine ${JEMALLOC_LIBRARY})
