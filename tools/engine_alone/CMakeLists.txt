# Builds the engine, its tests and its benchmark, and nothing else. run.sh says how to use it.
cmake_minimum_required(VERSION 3.24)
project(tabgen_engine LANGUAGES CXX)

cmake_path(SET TABGEN_ROOT NORMALIZE "${PROJECT_SOURCE_DIR}/../..")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(BENCHMARK_ENABLE_TESTING OFF)

include("${TABGEN_ROOT}/cmake/targets.cmake")
include(CTest)
include(GoogleTest)

# Each of these comes from the source folder that <name>_SOURCE gives, or else from the system.
foreach(name absl GTest benchmark nlohmann_json)
  if(${name}_SOURCE)
    add_subdirectory("${${name}_SOURCE}" ${name} EXCLUDE_FROM_ALL)
  else()
    find_package(${name} CONFIG REQUIRED)
  endif()
endforeach()

add_subdirectory("${TABGEN_ROOT}/worker/engine" engine)
