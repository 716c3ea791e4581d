#include "core/csv/total_row.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace tabgen {
namespace {

constexpr auto kLabels = std::to_array<std::string_view>(
    {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale"});

// Values are numbered as they appear, so only the last one can be new in the last row.
bool IsAloneInLastRow(const TextColumn& column) {
  return column.codes.back() + 1 == std::ssize(column.values) &&
         std::ranges::count(column.codes, column.codes.back()) == 1;
}

bool EndsInTotals(const Table& table) {
  int labels = 0;
  int numbers = 0;
  for (const TextColumn& column : table.columns) {
    const std::string cell = absl::AsciiStrToLower(column.values[column.codes.back()]);
    if (std::ranges::any_of(cell, absl::ascii_isdigit)) {
      ++numbers;
    } else if (std::ranges::count(kLabels, absl::StripSuffix(cell, ":")) > 0) {
      if (numbers > 0 || !IsAloneInLastRow(column)) return false;
      ++labels;
    } else if (std::ranges::any_of(cell, absl::ascii_isalpha)) {
      return false;
    }
  }
  return labels > 0 && numbers > 0;
}

}  // namespace

void DropTotalRow(Table& table) {
  if (table.row_count() < 3 || !EndsInTotals(table)) return;
  for (TextColumn& column : table.columns) {
    if (IsAloneInLastRow(column)) column.values.pop_back();
    column.codes.pop_back();
  }
}

}  // namespace tabgen
