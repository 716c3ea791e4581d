include("${TABGEN_ROOT}/cmake/libtorch.cmake")

# The kernels see no libtorch header, so their relaxed arithmetic cannot reach any other code.
tabgen_library(tabgen_kernels worker/engine/kernels PRIVATE m)
# In a debug build too, vectors must not cross a call between two instruction sets.
target_compile_options(tabgen_kernels PRIVATE -O2 -ffast-math -fopenmp-simd -Wno-psabi)
# Each row of a tile must round as the others do.
set_source_files_properties(kernels/short_product.cc PROPERTIES COMPILE_OPTIONS -fno-associative-math)

tabgen_library(tabgen_engine worker/engine
  PUBLIC absl::status absl::statusor absl::strings absl::flat_hash_map absl::time
  PRIVATE tabgen_kernels libtorch nlohmann_json::nlohmann_json)
get_target_property(sources tabgen_engine SOURCES)
list(FILTER sources EXCLUDE REGEX "/kernels/")
set_target_properties(tabgen_engine PROPERTIES SOURCES "${sources}")
target_precompile_headers(tabgen_engine PRIVATE
  <ATen/ATen.h> <torch/csrc/autograd/custom_function.h> <absl/status/statusor.h>
  <absl/container/flat_hash_map.h>)

if(BUILD_TESTING)
  add_library(tabgen_tiny_checkpoint STATIC "${TABGEN_ROOT}/tests/tiny_checkpoint.cc")
  tabgen_configure(tabgen_tiny_checkpoint)
  target_link_libraries(tabgen_tiny_checkpoint
    PRIVATE tabgen_engine libtorch nlohmann_json::nlohmann_json)

  tabgen_test(engine_test worker/engine
    tabgen_engine tabgen_tiny_checkpoint libtorch nlohmann_json::nlohmann_json)
  tabgen_benchmark(engine_benchmark engine tabgen_engine libtorch)
  target_precompile_headers(engine_test PRIVATE <ATen/ATen.h> <gmock/gmock.h>)
endif()
