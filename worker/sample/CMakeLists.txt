tabgen_library(tabgen_sample worker/sample PUBLIC tabgen_codec tabgen_engine)
# The last option is that of -O2, without which the precompiled headers do not fit.
target_compile_options(tabgen_sample PRIVATE -O3 -fopenmp-simd -munroll-only-small-loops)

if(BUILD_TESTING)
  tabgen_test(sample_test worker/sample
    tabgen_sample tabgen_tiny_checkpoint nlohmann_json::nlohmann_json)
endif()
