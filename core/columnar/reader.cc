#include "core/columnar/reader.h"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "arrow/io/memory.h"
#include "arrow/ipc/reader.h"
#include "arrow/memory_pool.h"
#include "arrow/record_batch.h"
#include "parquet/arrow/reader.h"
#include "parquet/file_reader.h"
#include "parquet/metadata.h"

#include "core/columnar/ipc.h"
#include "core/columnar/schema.h"
#include "core/columnar/shredder.h"
#include "core/quoted.h"

namespace tabgen {
namespace {

using Source = std::shared_ptr<arrow::io::BufferReader>;

// What the footer admits to is refused at once. If it lies, the pool and the shredder stop it.
arrow::Status CheckFooter(const parquet::FileMetaData& footer, const ReadLimits& limits) {
  if (footer.num_rows() > limits.rows) return Refusal("the file ", limits.PastRows());
  if (footer.num_columns() > limits.columns) return Refusal("the file ", limits.PastColumns());
  if (std::max<int64_t>(footer.num_rows(), 0) * footer.num_columns() > limits.cells) {
    return Refusal("the file ", limits.PastCells());
  }
  int64_t room = limits.bytes;
  for (int i = 0; i < footer.num_row_groups(); ++i) {
    room -= std::max<int64_t>(footer.RowGroup(i)->total_byte_size(), 0);
    if (room < 0) return Refusal("the file ", limits.PastBytes());
  }
  return arrow::Status::OK();
}

// `next` gives the batches, and then null.
template <typename Next>
arrow::Result<std::string> Shred(const arrow::Schema& schema, Next next, const ReadLimits& limits,
                                 Place& records) {
  ARROW_ASSIGN_OR_RAISE(Shredder shredder, Shredder::Make(schema, limits, records));
  while (true) {
    ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<arrow::RecordBatch> batch, next());
    if (batch == nullptr) return StoreSchema(schema);
    ARROW_RETURN_NOT_OK(shredder.Add(*batch));
  }
}

arrow::Result<std::string> ReadParquet(const Source& source, arrow::MemoryPool& pool,
                                       const ReadLimits& limits, Place& records) {
  // A batch of this many cells stays in the cache.
  constexpr int64_t kBatchCells = 1 << 20;
  parquet::arrow::FileReaderBuilder builder;
  ARROW_RETURN_NOT_OK(builder.Open(source, parquet::ReaderProperties(&pool)));
  const parquet::FileMetaData& footer = *builder.raw_reader()->metadata();
  ARROW_RETURN_NOT_OK(CheckFooter(footer, limits));

  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  // Spark's old timestamps. In nanoseconds, its customary 9999-12-31 would overflow unnoticed.
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  properties.set_arrow_extensions_enabled(true);
  properties.set_batch_size(kBatchCells / std::max(footer.num_columns(), 64));
  ARROW_ASSIGN_OR_RAISE(const auto file,
                        builder.memory_pool(&pool)->properties(properties)->Build());
  ARROW_ASSIGN_OR_RAISE(const auto reader, file->GetRecordBatchReader());
  return Shred(*reader->schema(), [&] { return reader->Next(); }, limits, records);
}

arrow::Result<std::string> ReadIpc(const Source& source, arrow::MemoryPool& pool,
                                   const ReadLimits& limits, Place& records) {
  if (!std::string_view(*source->buffer()).starts_with("ARROW1")) {
    ARROW_ASSIGN_OR_RAISE(const auto stream,
                          arrow::ipc::RecordBatchStreamReader::Open(source, IpcReading(&pool)));
    return Shred(*stream->schema(), [&] { return stream->Next(); }, limits, records);
  }
  ARROW_ASSIGN_OR_RAISE(const auto file,
                        arrow::ipc::RecordBatchFileReader::Open(source, IpcReading(&pool)));
  int index = 0;
  const auto next = [&]() -> arrow::Result<std::shared_ptr<arrow::RecordBatch>> {
    if (index == file->num_record_batches()) return nullptr;
    return file->ReadRecordBatch(index++);
  };
  return Shred(*file->schema(), next, limits, records);
}

}  // namespace

absl::StatusOr<std::string> ReadColumnar(std::string bytes, v1::FileFormat format,
                                         const ReadLimits& limits, Place& records) {
  const bool is_parquet = format == v1::FILE_FORMAT_PARQUET;
  const auto source =
      std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(bytes)));
  arrow::CappedMemoryPool pool(arrow::default_memory_pool(), limits.bytes);
  arrow::Result<std::string> schema;
  try {
    schema = (is_parquet ? ReadParquet : ReadIpc)(source, pool, limits, records);
  } catch (const std::exception& error) {  // Parquet's metadata throws.
    schema = arrow::Status::Invalid(error.what());
  }
  if (schema.ok()) return *std::move(schema);

  const arrow::Status& status = schema.status();
  if (IsRefusal(status)) return absl::InvalidArgumentError(status.message());
  if (status.IsOutOfMemory()) {
    return absl::InvalidArgumentError(absl::StrCat("the file ", limits.PastBytes()));
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "the file is not whole ", is_parquet ? "Parquet" : "Arrow IPC", " data (",
      Quoted(status.message()), "); export it again, or give it the extension of its format"));
}

}  // namespace tabgen
