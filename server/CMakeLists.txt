# Messages that no other program needs.
add_library(tabgen_server_proto STATIC)
protobuf_generate(TARGET tabgen_server_proto
                  PROTOS access/policy_file.proto error_details.proto rpc/health.proto)
target_include_directories(tabgen_server_proto SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(tabgen_server_proto PRIVATE -O0)
target_link_libraries(tabgen_server_proto PUBLIC protobuf::libprotobuf)

tabgen_library(tabgen_server server
  PUBLIC tabgen_core tabgen_grpc tabgen_server_proto
  PRIVATE SQLite3::SQLite3 PostgreSQL::PostgreSQL OpenSSL::Crypto prometheus-cpp::pull
          gRPC::grpc++_reflection)

tabgen_program(tabgen-server server/main.cc tabgen_server CLI11::CLI11 absl::log_globals
               absl::log_initialize)
target_compile_definitions(tabgen-server PRIVATE TABGEN_VERSION="${PROJECT_VERSION}")

if(BUILD_TESTING)
  tabgen_test(server_test server tabgen_server tabgen_test_services CURL::libcurl)
  # The same tests again, in one process, so that the two servers start only once.
  add_test(NAME ServerTestsOnPostgresAndS3
           COMMAND server_test --gtest_filter=-Bucket*:Policy*:Postgres*:Supervisor*)
  set_tests_properties(ServerTestsOnPostgresAndS3 PROPERTIES
                       ENVIRONMENT TABGEN_TEST_STORAGE=shared TIMEOUT 600)
endif()
