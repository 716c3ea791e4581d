// A local file to upload.
#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace tabgen {

// Can be read from any offset, so that a broken upload can resume. A pipe is kept in memory.
class InputFile {
 public:
  // Reads the file once, for its size and checksum.
  static absl::StatusOr<InputFile> Open(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  int64_t size() const { return size_; }
  uint32_t crc32c() const { return crc32c_; }

  // Up to 1 MiB from `offset`. Empty at the end of the file.
  absl::StatusOr<std::string> ReadPiece(int64_t offset);

 private:
  InputFile() = default;

  std::filesystem::path path_;
  std::unique_ptr<std::istream> stream_;
  int64_t size_ = 0;
  uint32_t crc32c_ = 0;
};

// For small files, such as specs.
absl::StatusOr<std::string> ReadWholeFile(const std::filesystem::path& path);

}  // namespace tabgen
