tabgen_library(tabgen_profile worker/profile
  PUBLIC tabgen_core absl::function_ref absl::inlined_vector
  PRIVATE nlohmann_json::nlohmann_json re2::re2)

if(BUILD_TESTING)
  tabgen_test(profile_test worker/profile tabgen_profile)
endif()
