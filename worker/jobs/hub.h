// Finds a base model's files, downloading them from the Hugging Face Hub if need be.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tabgen {

// A folder with config.json, tokenizer.json and model.safetensors.
struct BaseModelFiles {
  std::filesystem::path folder;
  // The Hub commit that the files belong to. Empty for a folder that the caller named.
  std::string revision;
};

// Called as bytes arrive, and while waiting for them. An error ends the download.
using DownloadProgress = std::function<absl::Status(int64_t done, int64_t total)>;

// `name` is an absolute path or a Hub name. `revision` is a commit, or empty for the main branch.
// A cached commit needs no network, and the cached main branch stands in while the Hub is down.
// NOT_FOUND for an unknown model, FAILED_PRECONDITION for a Hub that cannot be reached, and
// UNAVAILABLE for a download that broke off.
absl::StatusOr<BaseModelFiles> FetchBaseModel(std::string_view name, std::string_view revision,
                                              const DownloadProgress& progress);

}  // namespace tabgen
