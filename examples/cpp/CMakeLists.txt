# A project of its own, which uses an installed tabgen:
#
#   cmake -S examples/cpp -B example -DCMAKE_PREFIX_PATH=PREFIX && cmake --build example
cmake_minimum_required(VERSION 3.24)
project(tabgen_example LANGUAGES CXX)

find_package(tabgen 0.1 REQUIRED)

add_executable(tabgen-example main.cc)
target_link_libraries(tabgen-example PRIVATE tabgen::client)
