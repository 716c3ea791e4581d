tabgen_library(tabgen_client client/library PUBLIC tabgen_core PRIVATE tabgen_grpc)

tabgen_library(tabgen_cli client/cli PUBLIC tabgen_client
  PRIVATE CLI11::CLI11 gRPC::grpc++ nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp)
# The parser is mostly templates, and runs once.
set_source_files_properties(cli/command_line.cc cli/options.cc PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O0
  COMPILE_DEFINITIONS TABGEN_VERSION="${PROJECT_VERSION}")

tabgen_program(tabgen-client client/cli/main.cc tabgen_cli absl::log_globals)

if(BUILD_TESTING)
  tabgen_test(client_test client tabgen_cli tabgen_grpc nlohmann_json::nlohmann_json)
endif()
