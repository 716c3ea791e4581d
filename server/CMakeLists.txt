tabgen_library(tabgen_server server
  PUBLIC tabgen_core tabgen_grpc
  PRIVATE SQLite3::SQLite3 prometheus-cpp::pull gRPC::grpc++_reflection)

tabgen_program(tabgen-server server/main.cc tabgen_server CLI11::CLI11 absl::log_globals
               absl::log_initialize)
target_compile_definitions(tabgen-server PRIVATE TABGEN_VERSION="${PROJECT_VERSION}")

if(BUILD_TESTING)
  tabgen_test(server_test server tabgen_server CURL::libcurl)
endif()
