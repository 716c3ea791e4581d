#include "core/file_encoder.h"

#include <cstdint>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "arrow/io/compressed.h"
#include "arrow/util/compression.h"

#include "core/arrow_status.h"
#include "core/columnar/batch_file.h"
#include "core/columnar/ipc.h"
#include "core/quoted.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

// Holds only the bytes that have not been taken yet, but counts all of them for a file's index.
// NOLINTNEXTLINE(misc-multiple-inheritance): the two bases are those of Arrow's class.
class Outbox final : public arrow::io::OutputStream {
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

}  // namespace

struct FileEncoder::State {
  arrow::Status StartGzip() {
    // Higher levels take several times as long, and would hold the stream up.
    constexpr int kLevel = 3;
    ARROW_ASSIGN_OR_RAISE(codec, arrow::util::Codec::Create(arrow::Compression::GZIP, kLevel));
    return arrow::io::CompressedOutputStream::Make(codec.get(), outbox).Value(&sink);
  }

  arrow::Status AddBatches(const FileKind& kind, std::string_view message) {
    // The batches point into their message, and may be held beyond this call.
    ARROW_ASSIGN_OR_RAISE(const IpcStream stream,
                          ReadIpcStream(arrow::Buffer::FromString(std::string(message))));
    if (batches == nullptr) {
      ARROW_ASSIGN_OR_RAISE(batches, OpenBatchFile(kind, stream.schema, sink));
    }
    for (const auto& batch : stream.batches) ARROW_RETURN_NOT_OK(batches->Write(batch));
    return arrow::Status::OK();
  }

  arrow::Status AddArrayItems(std::string_view lines) {
    std::string items;
    for (const std::string_view line : absl::StrSplit(lines, '\n', absl::SkipEmpty())) {
      absl::StrAppend(&items, std::exchange(has_items, true) ? ",\n" : "[\n", line);
    }
    return sink->Write(items);
  }

  std::shared_ptr<Outbox> outbox = std::make_shared<Outbox>();
  std::unique_ptr<arrow::util::Codec> codec;
  // The outbox, or a compressor before it.
  std::shared_ptr<arrow::io::OutputStream> sink = outbox;
  // Made from the first message's schema.
  std::unique_ptr<BatchFile> batches;
  bool has_items = false;
};

absl::StatusOr<FileEncoder> FileEncoder::ForName(std::string_view file_name) {
  const absl::StatusOr<FileKind> kind = KindOfFile(file_name);
  if (!kind.ok() || kind->extension.empty()) {
    return absl::InvalidArgumentError(absl::StrCat("cannot tell a format from the name ",
                                                   Quoted(file_name), "; end it in ",
                                                   KnownExtensions()));
  }
  auto state = std::make_unique<State>();
  if (kind->gzipped) RETURN_IF_ERROR(FromArrow(state->StartGzip()));
  return FileEncoder(*kind, std::move(state));
}

FileEncoder::FileEncoder(const FileKind& kind, std::unique_ptr<State> state)
    : kind_(kind), state_(std::move(state)) {}
FileEncoder::FileEncoder(FileEncoder&&) noexcept = default;
FileEncoder& FileEncoder::operator=(FileEncoder&&) noexcept = default;
FileEncoder::~FileEncoder() = default;

v1::RowFormat FileEncoder::row_format() const {
  if (IsColumnar(kind_.format)) return v1::ROW_FORMAT_ARROW_IPC;
  return kind_.format == v1::FILE_FORMAT_UNSPECIFIED ? v1::ROW_FORMAT_CSV
                                                     : v1::ROW_FORMAT_JSON_LINES;
}

absl::StatusOr<std::string> FileEncoder::Add(std::string_view message) {
  if (IsColumnar(kind_.format)) {
    RETURN_IF_ERROR(FromArrow(state_->AddBatches(kind_, message)));
  } else if (kind_.format == v1::FILE_FORMAT_JSON) {
    RETURN_IF_ERROR(FromArrow(state_->AddArrayItems(message)));
  } else if (kind_.gzipped) {
    RETURN_IF_ERROR(FromArrow(state_->sink->Write(message)));
  } else {
    return std::string(message);
  }
  return state_->outbox->Take();
}

absl::StatusOr<std::string> FileEncoder::Finish() {
  if (state_->batches != nullptr) RETURN_IF_ERROR(FromArrow(state_->batches->Close()));
  if (kind_.format == v1::FILE_FORMAT_JSON) {
    RETURN_IF_ERROR(FromArrow(state_->sink->Write(state_->has_items ? "\n]\n" : "[]\n")));
  }
  RETURN_IF_ERROR(FromArrow(state_->sink->Close()));
  return state_->outbox->Take();
}

}  // namespace tabgen
