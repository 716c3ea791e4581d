#include "core/csv/writer.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

#include "core/csv/formulas.h"
#include "core/json/writer.h"
#include "core/nested/record_tree.h"
#include "core/reserved_cells.h"

namespace tabgen {
namespace {

class CsvWriter {
 public:
  explicit CsvWriter(const v1::TableLayout& layout)
      : separator_(layout.dialect().separator().empty() ? ',' : layout.dialect().separator()[0]),
        one_column_(layout.columns_size() == 1) {
    for (const unsigned char c : {separator_, '"', '\n', '\r'}) special_[c] = true;
  }

  void AddCell(std::string_view cell) {
    if (NeedsQuotes(cell)) {
      out_.push_back('"');
      for (const char c : cell) out_.append(c == '"' ? 2 : 1, c);
      out_.push_back('"');
    } else {
      out_.append(cell);
    }
    out_.push_back(separator_);
  }

  void EndRow() { out_.back() = '\n'; }

  std::string Finish() && { return std::move(out_); }

 private:
  // Readers drop a blank line, and the spaces round an unquoted cell.
  bool NeedsQuotes(std::string_view cell) const {
    if (cell.empty()) return one_column_;
    return absl::ascii_isspace(cell.front()) || absl::ascii_isspace(cell.back()) ||
           std::ranges::any_of(cell, [&](unsigned char c) { return special_[c]; });
  }

  char separator_;
  bool one_column_;
  std::array<bool, 256> special_ = {};
  std::string out_;
};

}  // namespace

std::string EncodeCsv(const TextRows& rows, bool starts_file) {
  CsvWriter writer(rows.layout);
  const RecordNode root = BuildRecordTree(rows);
  // For each column that holds JSON, its place in the records.
  std::vector<const RecordNode*> nodes;
  for (const v1::Column& column : rows.layout.columns()) {
    const bool is_json = HasItems(column) || column.storage().type() == v1::STORED_TYPE_MIXED;
    nodes.push_back(is_json ? root.Find(column.storage()) : nullptr);
  }

  if (starts_file && rows.layout.dialect().header()) {
    for (const v1::Column& column : rows.layout.columns()) writer.AddCell(column.name());
    writer.EndRow();
  }
  std::string scratch;
  for (int32_t row = rows.begin; row < rows.end; ++row) {
    for (int i = 0; i < std::ssize(nodes); ++i) {
      std::string_view cell = rows.columns[i][row];
      if (IsReservedCell(cell)) {
        cell = "";
      } else if (nodes[i] != nullptr) {
        cell = PlainText(*nodes[i], row, scratch);
      }
      if (IsNewFormula(cell, rows.layout.columns(i))) {
        writer.AddCell(absl::StrCat("'", cell));
      } else {
        writer.AddCell(cell);
      }
    }
    writer.EndRow();
  }
  return std::move(writer).Finish();
}

}  // namespace tabgen
