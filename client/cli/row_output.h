// Where sampled rows go.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "client/library/arrow_joiner.h"
#include "core/atomic_file.h"
#include "tabgen/v1/job_service.pb.h"

namespace tabgen {

// A file appears only on Commit. Standard output, pipes and devices get the rows as they come.
class RowOutput {
 public:
  // Refuses an unknown extension or a path that cannot be written, and leaves nothing on disk. An
  // empty path or `-` is standard output.
  static absl::StatusOr<RowOutput> Open(const std::filesystem::path& path);

  // Asks for a job's rows in this output's format.
  v1::StreamRowsRequest RequestFor(const std::string& job) const;

  // Takes the `data` of the stream's next message.
  absl::Status Write(std::string_view data);
  absl::Status Commit();

  // The path as it was given, or `standard output`.
  const std::string& name() const { return name_; }
  bool is_terminal() const { return is_terminal_; }

 private:
  RowOutput() = default;

  absl::Status ChooseFormat(const std::filesystem::path& path, bool is_stream);
  absl::Status StartFile();
  absl::Status Append(std::string_view bytes);

  std::string name_;
  v1::StreamRowsRequest request_;
  std::optional<ArrowJoiner> joiner_;

  // Either a stream, or a destination and the file that will be moved there.
  std::shared_ptr<std::FILE> stream_;
  bool is_terminal_ = false;
  std::filesystem::path destination_;
  std::optional<AtomicFile> file_;
};

}  // namespace tabgen
