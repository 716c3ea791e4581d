# GNU's library, whose header hides the C library's.
set(Iconv_IS_BUILT_IN OFF)
find_package(Iconv REQUIRED)

tabgen_library(tabgen_core core
  PUBLIC tabgen_proto Arrow::arrow_shared spdlog::spdlog absl::status absl::statusor absl::strings
         absl::str_format absl::flat_hash_map absl::flat_hash_set absl::synchronization absl::time
         absl::cleanup absl::crc32c absl::random_random
  PRIVATE $<BUILD_LOCAL_INTERFACE:nlohmann_json::nlohmann_json> Parquet::parquet_shared
          simdjson::simdjson Iconv::Iconv)

if(BUILD_TESTING)
  tabgen_test(core_test core tabgen_core Parquet::parquet_shared)
endif()
