// A file that appears whole or not at all.
#pragma once

#include <filesystem>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tabgen {

// Writes to a temporary file, which Commit renames. Without a Commit the temporary file is
// removed, and whatever stood at the destination stays.
class AtomicFile {
 public:
  // `temporary` is on the destination's file system, and is overwritten if it exists.
  static absl::StatusOr<AtomicFile> Create(std::filesystem::path destination,
                                           std::filesystem::path temporary);

  AtomicFile(AtomicFile&& other) noexcept;
  AtomicFile& operator=(AtomicFile&&) = delete;
  ~AtomicFile();

  absl::Status Append(std::string_view bytes);

  // Flushes the file to disk and moves it into place. Call it once.
  absl::Status Commit();

 private:
  AtomicFile(std::filesystem::path destination, std::filesystem::path temporary, int descriptor);

  absl::Status LastError() const;

  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  int descriptor_;  // Negative once committed or moved from.
};

}  // namespace tabgen
