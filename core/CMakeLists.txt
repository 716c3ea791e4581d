find_library(ICONV_LIBRARY iconv REQUIRED)

tabgen_library(tabgen_core core
  PUBLIC tabgen_proto Arrow::arrow_shared spdlog::spdlog absl::status absl::statusor absl::strings
         absl::str_format absl::flat_hash_map absl::flat_hash_set absl::synchronization absl::time
         absl::cleanup absl::crc32c absl::random_random
  PRIVATE nlohmann_json::nlohmann_json Parquet::parquet_shared simdjson::simdjson ${ICONV_LIBRARY})

if(BUILD_TESTING)
  tabgen_test(core_test core tabgen_core Parquet::parquet_shared)
endif()
