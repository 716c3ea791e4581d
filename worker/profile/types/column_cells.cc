#include "worker/profile/types/column_cells.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "core/reserved_cells.h"
#include "worker/profile/column_view.h"
#include "worker/profile/text_columns.h"

namespace tabgen {
namespace {

constexpr int64_t kSampleRows = 200;

constexpr auto kMissingWords = std::to_array<std::string_view>(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "nil", "missing", "\\n", "?",
     ".", "-", "--", "\u2013", "\u2014"});

// Such as `0000-00-00 00:00:00` or `00.00.0000`.
bool IsZeroDate(std::string_view cell) {
  const auto is_separator = [](char c) { return c == '-' || c == '/' || c == '.'; };
  return cell.starts_with("00") && cell.find_first_not_of("0-/.: TZ+") == std::string_view::npos &&
         std::ranges::count_if(cell, is_separator) >= 2;
}

}  // namespace

bool SpellsMissing(std::string_view cell) {
  cell = absl::StripAsciiWhitespace(cell);
  if (!cell.empty() && absl::ascii_isdigit(cell.front())) return IsZeroDate(cell);
  // Only in this case, since `Nat` is a name.
  return cell == "NaT" || std::ranges::any_of(kMissingWords, [&](std::string_view word) {
           return cell.size() == word.size() && absl::EqualsIgnoreCase(cell, word);
         });
}

ColumnCells::ColumnCells(const TextColumn& column) {
  const std::vector<int64_t> counts = CountValues(column);
  present.reserve(counts.size());
  for (size_t i = 0; i < counts.size(); ++i) {
    const std::string_view text = column.values[i];
    const bool is_missing = IsReservedCell(text) || SpellsMissing(text);
    (is_missing ? missing : present).push_back({text, counts[i]});
    if (!is_missing) present_rows += counts[i];
  }
  auto cell = present.begin();
  for (int64_t rows_before = 0; const int64_t row : SpreadRows(present_rows, kSampleRows)) {
    while (rows_before + cell->rows <= row) rows_before += cell++->rows;
    sample.push_back(cell->text);
  }
}

int64_t ColumnCells::allowed_strays() const {
  return std::max(present_rows / 50, std::min<int64_t>(3, present_rows / 10));
}

}  // namespace tabgen
