# A user's project, which test_deploy.py builds against the unpacked package.
cmake_minimum_required(VERSION 4.4)
project(Shop LANGUAGES CXX)

find_package(Longtail 0.2 REQUIRED)
add_executable(shop main.cc)
target_link_libraries(shop PRIVATE Longtail::client)
