# One folder is one target. Its sources are the .cc files in and below it.

# tabgen_sources(<variable> <folder>): all but main.cc, which belongs to the folder's program.
function(tabgen_sources variable folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${TABGEN_ROOT}/${folder}/*.cc")
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

function(tabgen_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${TABGEN_ROOT}>")
  # Designated initialisers leave out the fields whose defaults are wanted.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Werror -Wno-missing-field-initializers)
endfunction()

# tabgen_reuse_headers(<target> <target of precompiled_headers.cmake>): for code that sees Protobuf.
# The engine does not, and has headers of its own.
function(tabgen_reuse_headers target headers)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  if(TARGET ${headers} AND NOT folder STREQUAL engine)
    target_precompile_headers(${target} REUSE_FROM ${headers})
  endif()
endfunction()

# tabgen_library(<target> <folder> [PUBLIC <dependency>...] [PRIVATE <dependency>...])
function(tabgen_library target folder)
  tabgen_sources(sources ${folder})
  add_library(${target} STATIC ${sources})
  tabgen_configure(${target})
  tabgen_reuse_headers(${target} tabgen_headers)
  target_link_libraries(${target} ${ARGN})
endfunction()

# tabgen_program(<target> <main source> <dependency>...)
function(tabgen_program target source)
  add_executable(${target} "${TABGEN_ROOT}/${source}")
  tabgen_configure(${target})
  target_link_libraries(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
  add_dependencies(programs ${target})
endfunction()

# tabgen_test(<target> <folder under tests/> <dependency>...)
function(tabgen_test target folder)
  tabgen_sources(sources tests/${folder})
  add_executable(${target} ${sources})
  tabgen_configure(${target})
  target_link_libraries(${target} PRIVATE GTest::gmock_main ${ARGN})
  # Tests spend their time in the libraries, and optimising them would double the build.
  target_compile_options(${target} PRIVATE -O0)
  tabgen_reuse_headers(${target} tabgen_test_headers)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/test")
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       WORKING_DIRECTORY "${TABGEN_ROOT}" PROPERTIES TIMEOUT 300)
endfunction()

# tabgen_benchmark(<target> <folder under bench/> <dependency>...)
function(tabgen_benchmark target folder)
  tabgen_sources(sources bench/${folder})
  add_executable(${target} ${sources})
  tabgen_configure(${target})
  target_link_libraries(${target} PRIVATE benchmark::benchmark_main ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bench")
endfunction()
