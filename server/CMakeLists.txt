add_library(health_proto STATIC)
protobuf_generate(TARGET health_proto PROTOS rpc/health.proto)
target_include_directories(health_proto SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(health_proto PUBLIC protobuf::libprotobuf)

tabgen_library(tabgen_server server
  PUBLIC tabgen_core tabgen_grpc
  PRIVATE SQLite3::SQLite3 prometheus-cpp::pull gRPC::grpc++_reflection health_proto)

tabgen_program(tabgen-server server/main.cc tabgen_server CLI11::CLI11 absl::log_globals
               absl::log_initialize)
target_compile_definitions(tabgen-server PRIVATE TABGEN_VERSION="${PROJECT_VERSION}")

if(BUILD_TESTING)
  tabgen_test(server_test server tabgen_server CURL::libcurl)
endif()
