tabgen_library(tabgen_demo demo PRIVATE absl::str_format absl::time)
set_target_properties(tabgen_demo PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
tabgen_program(tabgen-demo-table demo/main.cc tabgen_demo absl::strings)
