// Where a job's rows go.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

#include "client/cli/session.h"
#include "client/library/output_file.h"
#include "core/file_encoder.h"

namespace tabgen {

// What `--out` names: a file, a stream, or a file in a bucket.
class RowOutput {
 public:
  // Refuses an unknown extension, or a place that cannot be written, before any work is done.
  static absl::StatusOr<RowOutput> Open(Session& session);

  // Writes all of a job's rows as they are made, and returns their number.
  absl::StatusOr<int64_t> Receive(const v1::Job& job);

  const std::string& name() const { return file_ ? file_->name() : session_->flags().out; }

 private:
  explicit RowOutput(Session& session) : session_(&session) {}

  absl::Status ChooseFormatByName();
  absl::Status ChooseFormatOfInput(const v1::Job& job);
  absl::Status Stream(const v1::Job& job, absl::FunctionRef<void(int64_t rows)> on_written);

  Session* session_;
  // Unset for a bucket.
  std::optional<OutputFile> file_;
  // Unset while a stream's format is open.
  std::optional<FileEncoder> encoder_;
};

}  // namespace tabgen
