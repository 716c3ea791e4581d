// Folders for users' data.
#pragma once

#include <filesystem>

#include "absl/status/status.h"

namespace tabgen {

// Creates `folder` so that only its owner can enter it. A folder that already holds files keeps
// its permissions, since they may be there for someone else.
absl::Status MakePrivateFolder(const std::filesystem::path& folder);

}  // namespace tabgen
