// Joins the Arrow messages of a row stream, each a stream of its own, into one file.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace arrow::ipc {
class RecordBatchWriter;
}  // namespace arrow::ipc

namespace tabgen {

// Both methods return the file's next bytes.
class ArrowJoiner {
 public:
  // Arrow's two IPC formats. A file has an index at its end.
  enum class Format { kFile, kStream };

  explicit ArrowJoiner(Format format);

  absl::StatusOr<std::string> Add(std::string_view message);
  absl::StatusOr<std::string> Finish();

 private:
  class Outbox;

  Format format_;
  std::shared_ptr<Outbox> outbox_;
  // Made from the first message's schema.
  std::shared_ptr<arrow::ipc::RecordBatchWriter> writer_;
};

}  // namespace tabgen
