#include "core/private_folder.h"

#include <system_error>

#include "absl/strings/str_cat.h"

namespace tabgen {

absl::Status MakePrivateFolder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && std::filesystem::is_empty(folder, error)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
  }
  return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot create ", folder.string()));
}

}  // namespace tabgen
