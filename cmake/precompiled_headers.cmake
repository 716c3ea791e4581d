# The headers of the standard library, Abseil and Protobuf are half of most files' compile time.
# They are compiled once for the product and once for the tests, which are not optimised.
set(common_headers
  <algorithm> <chrono> <cmath> <filesystem> <format> <functional> <map> <memory> <numeric>
  <optional> <random> <ranges> <set> <span> <string> <thread> <vector>
  <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <absl/status/statusor.h>
  <absl/strings/str_cat.h> <absl/strings/str_format.h> <absl/strings/str_join.h>
  <absl/strings/str_split.h> <absl/synchronization/mutex.h> <absl/time/time.h>
  <google/protobuf/extension_set.h> <google/protobuf/generated_message_reflection.h>
  <google/protobuf/generated_message_tctable_decl.h> <google/protobuf/map_field.h>
  <google/protobuf/message.h> <google/protobuf/unknown_field_set.h>)

file(CONFIGURE OUTPUT empty.cc CONTENT "")

# tabgen_precompile(<target> <header>...)
function(tabgen_precompile target)
  add_library(${target} OBJECT "${CMAKE_BINARY_DIR}/empty.cc")
  tabgen_configure(${target})
  target_link_libraries(${target} PRIVATE protobuf::libprotobuf)
  target_precompile_headers(${target} PRIVATE ${ARGN})
endfunction()

tabgen_precompile(tabgen_headers ${common_headers})
if(BUILD_TESTING)
  tabgen_precompile(tabgen_test_headers ${common_headers} <gmock/gmock.h>)
  target_link_libraries(tabgen_test_headers PRIVATE GTest::gmock)
  target_compile_options(tabgen_test_headers PRIVATE -O0)
endif()
