// Finds a base model's files, downloading them from the Hugging Face Hub if need be.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tabgen {

struct BaseModelFiles {
  // Has config.json and tokenizer.json.
  std::filesystem::path folder;
  // model.safetensors, or the shards that model.safetensors.index.json lists.
  std::vector<std::filesystem::path> weights;
  // The Hub commit that the files belong to. Empty for a folder that the caller named.
  std::string revision;
};

// Called as bytes arrive, and while waiting for them. An error ends the download.
using DownloadProgress = std::function<absl::Status(int64_t done, int64_t total)>;
// Called with the model's folder as soon as that has config.json and tokenizer.json. An error
// refuses the model, whose weights are then not downloaded.
using ModelCheck = std::function<absl::Status(const std::filesystem::path& folder)>;

// `name` is an absolute path, or a Hub name for that model's main branch. The cached branch stands
// in while the Hub is down. NOT_FOUND for an unknown model, FAILED_PRECONDITION for a Hub that
// cannot be reached, and UNAVAILABLE for a download that broke off.
absl::StatusOr<BaseModelFiles> FetchBaseModel(std::string_view name,
                                              const DownloadProgress& progress,
                                              const ModelCheck& check);

}  // namespace tabgen
