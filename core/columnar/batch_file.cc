#include "core/columnar/batch_file.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "arrow/ipc/writer.h"
#include "arrow/record_batch.h"
#include "arrow/table.h"
#include "arrow/util/byte_size.h"
#include "parquet/arrow/writer.h"

namespace tabgen {
namespace {

class ParquetFile final : public BatchFile {
 public:
  explicit ParquetFile(std::unique_ptr<parquet::arrow::FileWriter> writer)
      : writer_(std::move(writer)) {}

  arrow::Status Write(const std::shared_ptr<arrow::RecordBatch>& batch) override {
    // A row group stays in memory until it is whole.
    constexpr int64_t kGroupBytes = 128 << 20;
    if (group_bytes_ > kGroupBytes) {
      ARROW_RETURN_NOT_OK(writer_->NewBufferedRowGroup());
      group_bytes_ = 0;
    }
    group_bytes_ += arrow::util::TotalBufferSize(*batch);
    return writer_->WriteRecordBatch(*batch);
  }

  arrow::Status Close() override { return writer_->Close(); }

 private:
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  int64_t group_bytes_ = 0;
};

class IpcFile final : public BatchFile {
 public:
  // An indexed file has one dictionary for a column, so such batches are `held` until all are in.
  IpcFile(std::shared_ptr<arrow::ipc::RecordBatchWriter> writer, bool held)
      : writer_(std::move(writer)), held_(held) {}

  arrow::Status Write(const std::shared_ptr<arrow::RecordBatch>& batch) override {
    if (!held_) return writer_->WriteRecordBatch(*batch);
    batches_.push_back(batch);
    return arrow::Status::OK();
  }

  arrow::Status Close() override {
    if (!batches_.empty()) {
      ARROW_ASSIGN_OR_RAISE(const auto table, arrow::Table::FromRecordBatches(batches_));
      ARROW_RETURN_NOT_OK(writer_->WriteTable(*table));
    }
    return writer_->Close();
  }

 private:
  std::shared_ptr<arrow::ipc::RecordBatchWriter> writer_;
  bool held_;
  arrow::RecordBatchVector batches_;
};

bool HasDictionary(const arrow::FieldVector& fields) {
  return std::ranges::any_of(fields, [](const auto& field) {
    return field->type()->id() == arrow::Type::DICTIONARY || HasDictionary(field->type()->fields());
  });
}

}  // namespace

arrow::Result<std::unique_ptr<BatchFile>> OpenBatchFile(
    const FileKind& kind, const std::shared_ptr<arrow::Schema>& schema,
    const std::shared_ptr<arrow::io::OutputStream>& sink) {
  if (kind.format == v1::FILE_FORMAT_PARQUET) {
    ARROW_ASSIGN_OR_RAISE(
        auto writer,
        parquet::arrow::FileWriter::Open(
            *schema, arrow::default_memory_pool(), sink,
            parquet::WriterProperties::Builder().compression(arrow::Compression::SNAPPY)->build(),
            parquet::ArrowWriterProperties::Builder().store_schema()->build()));
    return std::make_unique<ParquetFile>(std::move(writer));
  }
  const arrow::ipc::IpcWriteOptions options = {.unify_dictionaries = true};
  ARROW_ASSIGN_OR_RAISE(auto writer, kind.is_stream
                                         ? arrow::ipc::MakeStreamWriter(sink, schema)
                                         : arrow::ipc::MakeFileWriter(sink, schema, options));
  return std::make_unique<IpcFile>(std::move(writer),
                                   !kind.is_stream && HasDictionary(schema->fields()));
}

}  // namespace tabgen
