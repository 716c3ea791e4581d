tabgen_library(tabgen_sample worker/sample PUBLIC tabgen_codec tabgen_engine)
target_compile_options(tabgen_sample PRIVATE -O3 -fopenmp-simd)
set_target_properties(tabgen_sample PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

if(BUILD_TESTING)
  tabgen_test(sample_test worker/sample
    tabgen_sample tabgen_tiny_checkpoint nlohmann_json::nlohmann_json)
endif()
