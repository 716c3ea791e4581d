# run.sh builds the fuzzers. This only keeps their sources compiling, and in the linter's sight.
tabgen_sources(sources fuzz)
add_library(tabgen_fuzz_targets OBJECT ${sources})
tabgen_configure(tabgen_fuzz_targets)
target_link_libraries(tabgen_fuzz_targets
  PRIVATE tabgen_codec tabgen_engine libtorch nlohmann_json::nlohmann_json)
