tabgen_library(tabgen_jobs worker/jobs
  PUBLIC tabgen_core tabgen_grpc tabgen_profile tabgen_codec tabgen_sample
  PRIVATE CURL::libcurl OpenSSL::Crypto)

tabgen_program(tabgen-worker worker/jobs/main.cc tabgen_jobs CLI11::CLI11)
target_compile_definitions(tabgen-worker PRIVATE TABGEN_VERSION="${PROJECT_VERSION}")

if(BUILD_TESTING)
  tabgen_test(jobs_test worker/jobs tabgen_jobs)
endif()
