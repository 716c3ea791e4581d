// A local file, pipe or device to write results to.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "core/atomic_file.h"

namespace tabgen {

// A new, hidden name in the folder of `destination`.
std::filesystem::path TemporaryBeside(const std::filesystem::path& destination);

// A file appears only on Commit. Standard output, pipes and devices get the bytes as they come.
class OutputFile {
 public:
  // Refuses a path that cannot be written, and leaves nothing on disk. An empty path or `-` is
  // standard output.
  static absl::StatusOr<OutputFile> Open(const std::filesystem::path& path);

  absl::Status Append(std::string_view bytes);
  // Appends `last_bytes`, and puts the file in its place.
  absl::Status Commit(std::string_view last_bytes);

  // The path as it was given, or `standard output`.
  const std::string& name() const { return name_; }
  bool is_stream() const { return stream_ != nullptr; }
  bool is_terminal() const { return is_terminal_; }

 private:
  OutputFile() = default;

  absl::Status StartFile();

  std::string name_;
  // Either a stream, or a destination and the file that will be moved there.
  std::shared_ptr<std::FILE> stream_;
  bool is_terminal_ = false;
  std::filesystem::path destination_;
  std::optional<AtomicFile> file_;
};

}  // namespace tabgen
