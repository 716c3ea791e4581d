#include "core/row_chunk.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "arrow/array/array_binary.h"
#include "arrow/array/builder_binary.h"
#include "arrow/array/builder_primitive.h"
#include "arrow/io/memory.h"
#include "arrow/ipc/reader.h"
#include "arrow/ipc/writer.h"
#include "arrow/record_batch.h"
#include "arrow/util/key_value_metadata.h"

#include "core/arrow_status.h"
#include "core/cell_format.h"
#include "core/csv/dialect.h"
#include "core/csv/writer.h"
#include "core/json_lines.h"
#include "core/status_macros.h"
#include "core/text_rows.h"

namespace tabgen {
namespace {

// The schema's metadata holds the layout under this key, in base64.
constexpr std::string_view kLayoutKey = "tabgen.layout";

// A stream of one batch, whose fields have the layout's names.
arrow::Result<std::string> WriteStream(const v1::TableLayout& layout, arrow::ArrayVector arrays,
                                       std::shared_ptr<const arrow::KeyValueMetadata> metadata) {
  arrow::FieldVector fields;
  for (int i = 0; i < layout.columns_size(); ++i) {
    fields.push_back(arrow::field(layout.columns(i).name(), arrays[i]->type()));
  }
  const int64_t rows = arrays.front()->length();
  const auto batch = arrow::RecordBatch::Make(arrow::schema(std::move(fields), std::move(metadata)),
                                              rows, std::move(arrays));
  ARROW_RETURN_NOT_OK(batch->Validate());
  ARROW_ASSIGN_OR_RAISE(const auto sink, arrow::io::BufferOutputStream::Create());
  ARROW_ASSIGN_OR_RAISE(const auto writer, arrow::ipc::MakeStreamWriter(sink, batch->schema()));
  ARROW_RETURN_NOT_OK(writer->WriteRecordBatch(*batch));
  ARROW_RETURN_NOT_OK(writer->Close());
  ARROW_ASSIGN_OR_RAISE(const auto buffer, sink->Finish());
  return buffer->ToString();
}

template <typename Builder, typename Parse>
arrow::Result<std::shared_ptr<arrow::Array>> BuildArray(const TextRows& rows, int index,
                                                        Parse parse) {
  Builder builder;
  ARROW_RETURN_NOT_OK(builder.Reserve(rows.count));
  for (int64_t row = 0; row < rows.count; ++row) {
    const auto value = parse(rows.columns[index][row], rows.layout->columns(index));
    ARROW_RETURN_NOT_OK(value ? builder.Append(*value) : builder.AppendNull());
  }
  return builder.Finish();
}

arrow::Result<std::shared_ptr<arrow::Array>> TypedArray(const TextRows& rows, int index) {
  switch (rows.layout->columns(index).type()) {
    case v1::COLUMN_TYPE_INTEGER:
      return BuildArray<arrow::Int64Builder>(rows, index, ParseInteger);
    case v1::COLUMN_TYPE_DECIMAL:
      return BuildArray<arrow::DoubleBuilder>(rows, index, ParseNumber);
    case v1::COLUMN_TYPE_BOOLEAN:
      return BuildArray<arrow::BooleanBuilder>(
          rows, index, [](std::string_view cell, const v1::Column&) { return ParseBoolean(cell); });
    default:
      return BuildArray<arrow::StringBuilder>(rows, index, ParseLabel);
  }
}

arrow::Result<std::string> EncodeTypedStream(const TextRows& rows) {
  arrow::ArrayVector arrays(rows.columns.size());
  for (int i = 0; i < std::ssize(arrays); ++i) {
    ARROW_ASSIGN_OR_RAISE(arrays[i], TypedArray(rows, i));
  }
  return WriteStream(*rows.layout, std::move(arrays), nullptr);
}

// The batch's buffers may point into the bytes that it was read from.
struct Chunk {
  v1::TableLayout layout;
  std::shared_ptr<arrow::RecordBatch> batch;
};

arrow::Result<Chunk> ReadChunk(std::string_view bytes) {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  const auto source =
      std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes));
  ARROW_ASSIGN_OR_RAISE(const auto reader,
                        arrow::ipc::RecordBatchStreamReader::Open(source, options));
  Chunk chunk;
  ARROW_ASSIGN_OR_RAISE(chunk.batch, reader->Next());
  const auto metadata = reader->schema()->metadata();
  if (!chunk.batch || !metadata) return arrow::Status::Invalid("it has no rows or no layout");
  ARROW_RETURN_NOT_OK(chunk.batch->Validate());

  ARROW_ASSIGN_OR_RAISE(const std::string encoded, metadata->Get(kLayoutKey));
  const auto is_text = [](const auto& array) { return array->type_id() == arrow::Type::STRING; };
  std::string layout;
  if (!absl::Base64Unescape(encoded, &layout) || !chunk.layout.ParseFromString(layout) ||
      chunk.layout.columns().empty() || chunk.layout.columns_size() != chunk.batch->num_columns() ||
      !std::ranges::all_of(chunk.batch->columns(), is_text)) {
    return arrow::Status::Invalid("its columns do not match its layout");
  }
  return chunk;
}

absl::Status DamagedChunkError(const arrow::Status& cause) {
  return absl::DataLossError(absl::StrCat("a stored chunk of rows is damaged (", cause.message(),
                                          "); sample the rows again"));
}

}  // namespace

absl::StatusOr<std::string> WriteRowChunk(const v1::TableLayout& layout,
                                          const std::vector<TextCells>& columns) {
  if (columns.empty() || std::ssize(columns) != layout.columns_size()) {
    return absl::InvalidArgumentError("a chunk needs cells for each of its layout's columns");
  }
  arrow::ArrayVector arrays;
  for (const TextCells& cells : columns) {
    arrays.push_back(std::make_shared<arrow::StringArray>(
        std::ssize(cells.offsets) - 1, arrow::Buffer::Wrap(cells.offsets),
        std::make_shared<arrow::Buffer>(std::string_view(cells.text))));
  }
  return FromArrow(
      WriteStream(layout, std::move(arrays),
                  arrow::key_value_metadata({std::string(kLayoutKey)},
                                            {absl::Base64Escape(layout.SerializeAsString())})));
}

absl::StatusOr<std::string> ConvertRowChunk(std::string_view chunk, const ConvertOptions& options) {
  arrow::Result<Chunk> read = ReadChunk(chunk);
  if (!read.ok()) return DamagedChunkError(read.status());
  RETURN_IF_ERROR(ChooseSeparator(options.separators, *read->layout.mutable_dialect()));
  const int64_t stored = read->batch->num_rows();
  if (options.skip_rows < 0 || options.skip_rows > stored || options.max_rows < 0) {
    return absl::OutOfRangeError(absl::StrCat("cannot take ", options.max_rows, " rows after row ",
                                              options.skip_rows, " of a chunk of ", stored));
  }
  // Only the rows asked for are checked in full, so that reading in parts costs no more in all.
  const auto batch =
      read->batch->Slice(options.skip_rows, std::min(options.max_rows, stored - options.skip_rows));
  if (const arrow::Status valid = batch->ValidateFull(); !valid.ok()) {
    return DamagedChunkError(valid);
  }
  TextRows rows = {.layout = &read->layout, .count = batch->num_rows()};
  for (const auto& data : batch->column_data()) {
    rows.columns.push_back({data->GetValues<char>(2, 0), data->GetValues<int32_t>(1)});
  }

  switch (options.format) {
    case v1::ROW_FORMAT_UNSPECIFIED:
    case v1::ROW_FORMAT_ARROW_IPC:
      return FromArrow(EncodeTypedStream(rows));
    case v1::ROW_FORMAT_CSV:
      return EncodeCsv(rows, options.starts_file);
    case v1::ROW_FORMAT_JSON_LINES:
      return EncodeJsonLines(rows);
    default:
      return absl::InvalidArgumentError("unknown row format; ask for Arrow IPC, CSV or JSON Lines");
  }
}

}  // namespace tabgen
