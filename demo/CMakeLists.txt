tabgen_library(tabgen_demo demo PRIVATE absl::str_format absl::time protobuf::libprotobuf)
tabgen_program(tabgen-demo-table demo/main.cc tabgen_demo absl::strings)
