find_library(LIGHTGBM_LIBRARY _lightgbm REQUIRED)

# libtorch's compile options turn OpenMP on, with which the precompiled headers do not fit.
tabgen_library(tabgen_report worker/report
  PUBLIC tabgen_core tabgen_profile
  PRIVATE tabgen_engine $<LINK_ONLY:libtorch> "${LIGHTGBM_LIBRARY}")
target_include_directories(tabgen_report SYSTEM PRIVATE "${LIBTORCH_INCLUDE_DIR}")
target_compile_options(tabgen_report PRIVATE -fopenmp-simd -Wno-psabi)

if(BUILD_TESTING)
  tabgen_test(report_test worker/report tabgen_report)
endif()
