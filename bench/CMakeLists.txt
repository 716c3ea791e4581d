# The engine's benchmark is declared beside it, since it also builds alone.
if(BUILD_TESTING)
  tabgen_benchmark(loops_benchmark loops tabgen_sample tabgen_demo)
endif()
