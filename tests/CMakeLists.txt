# Each target's own tests are declared beside it. These run the programs together.
if(BUILD_TESTING)
  add_subdirectory(services)
  tabgen_test(fault_test faults tabgen_client tabgen_server tabgen_test_services)
  add_dependencies(fault_test fake_worker tabgen-server)

  tabgen_test(e2e_test e2e
    tabgen_client tabgen_demo tabgen_tiny_checkpoint CURL::libcurl nlohmann_json::nlohmann_json
    re2::re2)
  add_dependencies(e2e_test tabgen-client tabgen-example tabgen-server tabgen-worker)
  # protoc, its Python plugin, grpcurl, jq, openssl and python stand in one folder.
  target_compile_definitions(e2e_test PRIVATE
    TABGEN_TOOLS="$<TARGET_FILE_DIR:gRPC::grpc_python_plugin>")
endif()
