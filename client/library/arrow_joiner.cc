#include "client/library/arrow_joiner.h"

#include <utility>

#include "arrow/buffer.h"
#include "arrow/io/memory.h"
#include "arrow/ipc/reader.h"
#include "arrow/ipc/writer.h"

#include "core/arrow_status.h"
#include "core/status_macros.h"

namespace tabgen {

// Holds only the bytes that have not been taken yet, but counts all of them for the file's index.
// NOLINTNEXTLINE(misc-multiple-inheritance): the two bases are those of Arrow's class.
class ArrowJoiner::Outbox final : public arrow::io::OutputStream {
 public:
  std::string Take() { return std::exchange(bytes_, {}); }

  using OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override {
    bytes_.append(static_cast<const char*>(data), size);
    position_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::string bytes_;
  int64_t position_ = 0;
};

ArrowJoiner::ArrowJoiner(Format format) : format_(format), outbox_(std::make_shared<Outbox>()) {}

absl::StatusOr<std::string> ArrowJoiner::Add(std::string_view message) {
  arrow::io::BufferReader source(std::make_shared<arrow::Buffer>(message));
  ASSIGN_OR_RETURN(const auto reader,
                   FromArrow(arrow::ipc::RecordBatchStreamReader::Open(&source)));
  if (writer_ == nullptr) {
    ASSIGN_OR_RETURN(writer_,
                     FromArrow(format_ == Format::kFile
                                   ? arrow::ipc::MakeFileWriter(outbox_, reader->schema())
                                   : arrow::ipc::MakeStreamWriter(outbox_, reader->schema())));
  }
  ASSIGN_OR_RETURN(const auto batches, FromArrow(reader->ToRecordBatches()));
  for (const auto& batch : batches) RETURN_IF_ERROR(FromArrow(writer_->WriteRecordBatch(*batch)));
  return outbox_->Take();
}

absl::StatusOr<std::string> ArrowJoiner::Finish() {
  if (writer_ != nullptr) RETURN_IF_ERROR(FromArrow(writer_->Close()));
  return outbox_->Take();
}

}  // namespace tabgen
