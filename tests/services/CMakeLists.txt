# Real servers on loopback, for the server's tests, the fault test and the load benchmark.
tabgen_library(tabgen_test_services tests/services
  PUBLIC tabgen_core PRIVATE PostgreSQL::PostgreSQL)
target_sources(tabgen_test_services PRIVATE ../e2e/process.cc)
target_compile_definitions(tabgen_test_services PRIVATE
  TABGEN_TOOLS="$<TARGET_FILE_DIR:gRPC::grpc_python_plugin>"
  TABGEN_BUILD="${CMAKE_BINARY_DIR}")

add_executable(fake_worker main.cc)
tabgen_configure(fake_worker)
tabgen_reuse_headers(fake_worker tabgen_headers)
target_link_libraries(fake_worker PRIVATE tabgen_lease tabgen_test_services)
set_target_properties(fake_worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/test")
