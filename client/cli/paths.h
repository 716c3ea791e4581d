// What the paths on a command line stand for.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "client/cli/flags.h"

namespace tabgen {

// Whether the server reads or writes `path`, and not the client.
inline bool IsInBucket(std::string_view path) { return path.starts_with("s3://"); }

// A folder's own name, however the path to it is spelt.
std::string FolderName(const std::filesystem::path& folder);

// The files that a worker needs of a base model in a local folder. None if it is a model's name.
absl::StatusOr<std::vector<std::filesystem::path>> CheckpointFiles(const std::string& base_model);

// Fails if a table's name or size shows that no worker would read it, or if an output would replace
// an input or another output.
absl::Status CheckPaths(const Flags& flags);

}  // namespace tabgen
