cmake_minimum_required(VERSION 4.4)
project(Longtail VERSION 0.4.0 LANGUAGES C CXX)

option(LONGTAIL_TESTS "Build the tests" OFF)
set(LONGTAIL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(core)
add_subdirectory(proto)
add_subdirectory(formats)
add_subdirectory(server)
add_subdirectory(client)
include(cmake/Install.cmake)
if(LONGTAIL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
