#include "core/row_chunk.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "arrow/array/array_binary.h"
#include "arrow/record_batch.h"
#include "arrow/util/key_value_metadata.h"

#include "core/arrow_status.h"
#include "core/columnar/ipc.h"
#include "core/columnar/writer.h"
#include "core/csv/dialect.h"
#include "core/csv/writer.h"
#include "core/json/writer.h"
#include "core/reserved_cells.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

// The schema's metadata holds the layout under this key, in base64.
constexpr std::string_view kLayoutKey = "tabgen.layout";

// Whether there are cells for each column, and as many of them as there should be.
bool FitsLayout(const v1::TableLayout& layout, const std::vector<TextCells>& columns) {
  if (columns.empty() || std::ssize(columns) != layout.columns_size()) return false;
  for (int i = 0; i < layout.columns_size(); ++i) {
    const TextCells& cells = columns[i];
    if (cells.size() != columns.front().size()) return false;
    if (!HasItems(layout.columns(i))) continue;
    int64_t items = 0;
    for (int64_t row = 0; row < cells.size(); ++row) items += ItemCount(cells[row]);
    if (!FitsLayout(layout.columns(i).items(), cells.items) || cells.items[0].size() != items) {
      return false;
    }
  }
  return true;
}

void AddBatches(const v1::TableLayout& layout, const std::vector<TextCells>& columns,
                IpcStream& stream) {
  for (int i = 0; i < layout.columns_size(); ++i) {
    const TextCells& cells = columns[i];
    const auto texts = std::make_shared<arrow::StringArray>(
        cells.size(), arrow::Buffer::Wrap(cells.offsets),
        std::make_shared<arrow::Buffer>(std::string_view(cells.text)));
    stream.batches.push_back(arrow::RecordBatch::Make(stream.schema, cells.size(), {texts}));
    if (HasItems(layout.columns(i))) AddBatches(layout.columns(i).items(), cells.items, stream);
  }
}

// Takes the layout's batches off the front of `batches`, and appends their cells to `columns`.
arrow::Status TakeBatches(const v1::TableLayout& layout,
                          std::span<const std::shared_ptr<arrow::RecordBatch>>& batches,
                          std::vector<TextCells>& columns) {
  columns.resize(layout.columns_size());
  for (int i = 0; i < layout.columns_size(); ++i) {
    if (batches.empty()) return arrow::Status::Invalid("it lacks a column");
    ARROW_RETURN_NOT_OK(batches.front()->ValidateFull());
    const arrow::StringArray texts(batches.front()->column_data(0));
    batches = batches.subspan(1);

    TextCells& cells = columns[i];
    const int64_t shift = std::ssize(cells.text);
    if (shift + texts.total_values_length() > std::numeric_limits<int32_t>::max()) {
      return arrow::Status::CapacityError("a column has more than 2 GiB of text");
    }
    if (texts.length() > 0) {
      const int32_t* const offsets = texts.raw_value_offsets();
      cells.text.append(texts.value_data()->data_as<char>() + offsets[0],
                        texts.total_values_length());
      const int64_t first = cells.size();
      cells.offsets.resize(cells.offsets.size() + texts.length());
      for (int64_t row = 1; row <= texts.length(); ++row) {
        cells.offsets[first + row] = static_cast<int32_t>(shift + offsets[row] - offsets[0]);
      }
    }
    if (HasItems(layout.columns(i))) {
      ARROW_RETURN_NOT_OK(TakeBatches(layout.columns(i).items(), batches, cells.items));
    }
  }
  return arrow::Status::OK();
}

struct StoredRows {
  v1::TableLayout layout;
  std::vector<TextCells> columns;
};

arrow::Status AppendChunk(std::string_view chunk, StoredRows& rows) {
  ARROW_ASSIGN_OR_RAISE(const IpcStream stream,
                        ReadIpcStream(std::make_shared<arrow::Buffer>(chunk)));
  const arrow::Schema& schema = *stream.schema;
  if (!schema.metadata() || schema.num_fields() != 1 ||
      schema.field(0)->type()->id() != arrow::Type::STRING) {
    return arrow::Status::Invalid("it has another schema");
  }
  ARROW_ASSIGN_OR_RAISE(const std::string encoded, schema.metadata()->Get(kLayoutKey));
  std::string layout;
  if (!absl::Base64Unescape(encoded, &layout) || !rows.layout.ParseFromString(layout)) {
    return arrow::Status::Invalid("its layout cannot be read");
  }
  std::span batches = stream.batches;
  return TakeBatches(rows.layout, batches, rows.columns);
}

template <typename Bytes>
absl::StatusOr<StoredRows> ReadChunks(std::span<const Bytes> chunks) {
  StoredRows rows;
  arrow::Status status;
  for (const std::string_view chunk : chunks) {
    if (status.ok()) status = AppendChunk(chunk, rows);
  }
  if (status.IsCapacityError()) return FromArrow(status);
  if (status.ok() && FitsLayout(rows.layout, rows.columns)) return rows;
  return absl::DataLossError(
      absl::StrCat("a stored chunk of rows is damaged (",
                   status.ok() ? "its columns do not match its layout" : status.message(),
                   "); sample the rows again"));
}

}  // namespace

absl::StatusOr<std::string> WriteRowChunk(const v1::TableLayout& layout,
                                          const std::vector<TextCells>& columns) {
  if (!FitsLayout(layout, columns)) {
    return absl::InvalidArgumentError(
        "a chunk needs a cell for each row and item of each of its layout's columns");
  }
  IpcStream stream = {
      .schema = arrow::schema(
          {arrow::field("cell", arrow::utf8())},
          arrow::key_value_metadata({std::string(kLayoutKey)},
                                    {absl::Base64Escape(layout.SerializeAsString())}))};
  AddBatches(layout, columns, stream);
  return FromArrow(WriteIpcStream(stream));
}

absl::StatusOr<std::string> ConvertRowChunk(std::string_view chunk, const ConvertOptions& options) {
  ASSIGN_OR_RETURN(StoredRows stored, ReadChunks<std::string_view>({&chunk, 1}));
  RETURN_IF_ERROR(ChooseSeparator(options.separators, *stored.layout.mutable_dialect()));
  const int64_t count = stored.columns.front().size();
  if (options.skip_rows < 0 || options.skip_rows > count || options.max_rows < 0) {
    return absl::OutOfRangeError(absl::StrCat("cannot take ", options.max_rows, " rows after row ",
                                              options.skip_rows, " of a chunk of ", count));
  }
  const int64_t end = options.skip_rows + std::min(options.max_rows, count - options.skip_rows);
  const TextRows rows = {stored.layout, stored.columns, static_cast<int32_t>(options.skip_rows),
                         static_cast<int32_t>(end)};
  switch (options.format) {
    case v1::ROW_FORMAT_UNSPECIFIED:
    case v1::ROW_FORMAT_ARROW_IPC:
      return EncodeArrowStream(rows);
    case v1::ROW_FORMAT_CSV:
      return EncodeCsv(rows, options.starts_file);
    case v1::ROW_FORMAT_JSON_LINES:
      return EncodeJsonLines(rows);
    default:
      return absl::InvalidArgumentError("unknown row format; ask for Arrow IPC, CSV or JSON Lines");
  }
}

absl::StatusOr<Table> ReadRowChunks(std::span<const std::string> chunks) {
  if (chunks.empty()) return absl::InvalidArgumentError("there are no rows to read");
  ASSIGN_OR_RETURN(const StoredRows stored, ReadChunks(chunks));
  return ToTable(stored.layout, stored.columns);
}

}  // namespace tabgen
