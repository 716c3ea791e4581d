// The environment variables that Hugging Face's own clients read.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace tabgen {

struct HubSettings {
  static HubSettings FromEnvironment();

  // The Hub's address, without a closing slash.
  std::string endpoint;
  // The folder that holds a `models--OWNER--NAME` folder for each model.
  std::filesystem::path cache;
  // Empty for anonymous access.
  std::string token;
  // A file of trusted certificates. Empty for libcurl's own.
  std::string ca_bundle;
  // Whether to use the cache alone.
  bool offline;
  // How long to wait for a file's size and checksum.
  int64_t metadata_timeout_seconds;
  // How long a download may stand still.
  int64_t download_timeout_seconds;
};

}  // namespace tabgen
