tabgen_library(tabgen_jobs worker/jobs
  PUBLIC tabgen_core tabgen_grpc tabgen_profile tabgen_codec
  PRIVATE CURL::libcurl OpenSSL::Crypto)

if(BUILD_TESTING)
  tabgen_test(jobs_test worker/jobs tabgen_jobs)
endif()
