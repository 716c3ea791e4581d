tabgen_library(tabgen_profile worker/profile PUBLIC tabgen_core)

if(BUILD_TESTING)
  tabgen_test(profile_test worker/profile tabgen_profile)
endif()
