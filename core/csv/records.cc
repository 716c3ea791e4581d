#include "core/csv/records.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "arrow/csv/parser.h"

#include "core/arrow_status.h"
#include "core/column_builder.h"
#include "core/quoted.h"
#include "core/status_macros.h"
#include "core/text_input.h"

namespace tabgen {
namespace {

using arrow::csv::BlockParser;

// The text that is parsed at a time, and so the longest row.
constexpr size_t kWindowBytes = 16 << 20;
// A block's cells should stay in the cache while its columns are visited in turn. But so should a
// column's dictionary, for more than a few rows.
constexpr int kBlockCells = 1 << 16;
constexpr int kFewestBlockRows = 1 << 10;

arrow::csv::ParseOptions ParseOptions(char separator) {
  return {.delimiter = separator, .newlines_in_values = true, .ignore_empty_lines = false};
}

template <typename Visitor>
absl::Status VisitCells(const BlockParser& parser, int column, Visitor visit) {
  return FromArrow(parser.VisitColumn(column, [&](const uint8_t* data, uint32_t size, bool quoted) {
    const std::string_view cell(reinterpret_cast<const char*>(data), size);
    const bool may_be_padded = !quoted && size > 0 && std::min(data[0], data[size - 1]) <= ' ';
    visit(may_be_padded ? absl::StripAsciiWhitespace(cell) : cell);
    return arrow::Status::OK();
  }));
}

// Dictionary-encodes the records of a text, a block at a time.
class ColumnReader {
 public:
  ColumnReader(std::string_view text, char separator, int width, const ReadLimits& limits)
      : text_(text), separator_(separator), limits_(limits), columns_(width) {}

  // Reads some of the records at `offset`, and returns where the next one begins.
  absl::StatusOr<size_t> ReadBlock(size_t offset) {
    const int width = std::ssize(columns_);
    absl::Status ragged;
    arrow::csv::ParseOptions options = ParseOptions(separator_);
    options.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
      ragged = CheckRowOfOtherWidth(row);
      return ragged.ok() ? arrow::csv::InvalidRowResult::Skip : arrow::csv::InvalidRowResult::Error;
    };
    BlockParser parser(options, width, /*first_row=*/-1,
                       std::max(kFewestBlockRows, kBlockCells / width));
    uint32_t size = 0;
    const arrow::Status parsed = parser.Parse(text_.substr(offset, kWindowBytes), &size);
    RETURN_IF_ERROR(ragged);
    RETURN_IF_ERROR(FromArrow(parsed));
    if (size == 0) return RowTooLongError(text_, offset);
    RETURN_IF_ERROR(Append(parser, offset, options));
    return offset + size;
  }

  std::vector<TextColumn> Finish() && {
    std::vector<TextColumn> columns(columns_.size());
    std::ranges::transform(columns_, columns.begin(), &ColumnBuilder::Finish);
    return columns;
  }

 private:
  absl::Status CheckRowOfOtherWidth(const arrow::csv::InvalidRow& row) const {
    const auto is_filler = [&](char c) { return c == separator_ || absl::ascii_isspace(c); };
    if (std::ranges::all_of(row.text, is_filler)) return absl::OkStatus();
    return LineError(
        text_, row.text.data() - text_.data(),
        absl::StrCat(
            "has ", row.actual_columns, row.actual_columns == 1 ? " cell" : " cells",
            " where the table has ", row.expected_columns,
            "; give every row the same number, and quote each cell that holds the separator ",
            Quoted({&separator_, 1})));
  }

  absl::Status Append(const BlockParser& parser, size_t offset,
                      const arrow::csv::ParseOptions& options) {
    // The size of each row's longest cell.
    std::vector<int64_t> longest(parser.num_rows());
    for (int column = 0; column < parser.num_cols(); ++column) {
      RETURN_IF_ERROR(VisitCells(parser, column, [&, row = 0](std::string_view cell) mutable {
        longest[row] = std::max<int64_t>(longest[row], std::ssize(cell));
        ++row;
      }));
    }
    const auto is_kept = [&](int row) { return longest[row] > 0 || columns_.size() == 1; };
    for (int row = 0; row < parser.num_rows(); ++row) {
      rows_ += is_kept(row);
      if (const std::optional<std::string> problem = BrokenLimit(longest[row])) {
        // The parser does not say where a row lies, only where it stopped.
        uint32_t size = 0;
        RETURN_IF_ERROR(FromArrow(BlockParser(options, parser.num_cols(), /*first_row=*/-1, row)
                                      .Parse(text_.substr(offset, kWindowBytes), &size)));
        return LineError(text_, offset + size, *problem);
      }
    }
    std::vector<std::string_view> cells;
    for (int column = 0; column < parser.num_cols(); ++column) {
      cells.clear();
      RETURN_IF_ERROR(VisitCells(parser, column, [&, row = 0](std::string_view cell) mutable {
        if (is_kept(row++)) cells.push_back(cell);
      }));
      columns_[column].AddAll(cells);
    }
    return absl::OkStatus();
  }

  std::optional<std::string> BrokenLimit(int64_t cell_bytes) const {
    if (cell_bytes > limits_.cell_bytes) return limits_.PastCellBytes();
    if (rows_ > limits_.rows) return limits_.PastRows();
    if (rows_ * std::ssize(columns_) > limits_.cells) return limits_.PastCells();
    return std::nullopt;
  }

  std::string_view text_;
  char separator_;
  ReadLimits limits_;
  int64_t rows_ = 0;
  std::vector<ColumnBuilder> columns_;
};

}  // namespace

absl::Status RowTooLongError(std::string_view text, size_t offset) {
  return LineError(text, offset,
                   absl::StrCat("starts a row longer than the limit of ", kWindowBytes,
                                " bytes; shorten it, or remove its longest columns"));
}

std::vector<Record> PeekRecords(std::string_view text, size_t offset, char separator, int count) {
  std::vector<Record> records;
  while (std::ssize(records) < count && offset < text.size()) {
    BlockParser parser(ParseOptions(separator), /*num_cols=*/-1, /*first_row=*/-1,
                       /*max_num_rows=*/1);
    uint32_t size = 0;
    if (!parser.Parse(text.substr(offset, kWindowBytes), &size).ok() || size == 0) break;
    Record& record = records.emplace_back(Record{.begin = offset, .end = offset + size});
    for (int column = 0; column < parser.num_cols(); ++column) {
      VisitCells(parser, column, [&](std::string_view cell) {
        record.cells.emplace_back(cell);
      }).IgnoreError();  // Only a visitor can fail, and this one does not.
    }
    offset = record.end;
  }
  return records;
}

absl::StatusOr<std::vector<TextColumn>> ReadColumns(std::string_view text, size_t offset,
                                                    char separator, int width,
                                                    const ReadLimits& limits) {
  // Blank lines at the end are not cells, even in a single column.
  const size_t last_line_end = text.find_first_of("\r\n", text.find_last_not_of(" \t\r\n") + 1);
  text = text.substr(0, last_line_end + 1);
  ColumnReader reader(text, separator, width, limits);
  while (offset < text.size()) {
    ASSIGN_OR_RETURN(offset, reader.ReadBlock(offset));
  }
  return std::move(reader).Finish();
}

}  // namespace tabgen
