# The engine's benchmark is declared beside it, since it also builds alone.
if(BUILD_TESTING)
  tabgen_benchmark(loops_benchmark loops tabgen_sample tabgen_demo)

  tabgen_sources(sources bench/load)
  add_executable(load_benchmark load/main.cc ${sources})
  tabgen_configure(load_benchmark)
  tabgen_reuse_headers(load_benchmark tabgen_headers)
  target_link_libraries(load_benchmark
    PRIVATE tabgen_client tabgen_grpc tabgen_test_services CLI11::CLI11)
  add_dependencies(load_benchmark fake_worker tabgen-server)
endif()
