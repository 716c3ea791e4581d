tabgen_library(tabgen_codec worker/codec
  PUBLIC tabgen_core tabgen_profile
  PRIVATE nlohmann_json::nlohmann_json PCRE2::8BIT utf8proc::utf8proc)

if(BUILD_TESTING)
  tabgen_test(codec_test worker/codec tabgen_codec nlohmann_json::nlohmann_json)
endif()
