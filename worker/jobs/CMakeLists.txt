# The lease loop is a target of its own, so that the server's tests can run it without libtorch.
tabgen_library(tabgen_lease worker/jobs/lease PUBLIC tabgen_core tabgen_grpc prometheus-cpp::pull)

tabgen_library(tabgen_jobs worker/jobs
  PUBLIC tabgen_lease tabgen_profile tabgen_codec tabgen_sample
  PRIVATE tabgen_report CURL::libcurl OpenSSL::Crypto nlohmann_json::nlohmann_json)
get_target_property(sources tabgen_jobs SOURCES)
list(FILTER sources EXCLUDE REGEX "/jobs/lease/")
set_target_properties(tabgen_jobs PROPERTIES SOURCES "${sources}")

tabgen_program(tabgen-worker worker/jobs/main.cc tabgen_jobs CLI11::CLI11)
target_compile_definitions(tabgen-worker PRIVATE TABGEN_VERSION="${PROJECT_VERSION}")

if(BUILD_TESTING)
  tabgen_test(jobs_test worker/jobs tabgen_jobs tabgen_tiny_checkpoint)
endif()
