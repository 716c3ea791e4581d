#include "core/csv/formulas.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/crc/crc32c.h"
#include "absl/strings/ascii.h"

#include "core/cell_format.h"

namespace tabgen {
namespace {

// Each chunk of rows carries them, so only a column's most frequent formulas are noted.
constexpr int kMostFormulas = 1024;

// Whether the text calls a function, or names another sheet or program.
bool Invokes(std::string_view text) {
  const auto is_call = [](char a, char b) { return absl::ascii_isalpha(a) && b == '('; };
  return text.find_first_of("|!") != std::string_view::npos ||
         std::ranges::adjacent_find(text, is_call) != text.end();
}

// Signed amounts, phone numbers and handles such as `@name` are left alone: they run nothing.
bool IsFormula(std::string_view cell) {
  cell = absl::StripLeadingAsciiWhitespace(cell);
  if (cell.size() < 2) return false;
  switch (cell.front()) {
    case '=':
      return true;
    case '@':
      return Invokes(cell);
    case '+':
    case '-': {
      const auto* const first = std::ranges::find_if(cell, absl::ascii_isalnum);
      return first != cell.end() && (absl::ascii_isalpha(*first) || Invokes(cell));
    }
    default:
      return false;
  }
}

uint32_t Checksum(std::string_view cell) {
  return static_cast<uint32_t>(absl::ComputeCrc32c(cell));
}

}  // namespace

void NoteFormulas(Table& table) {
  for (TextColumn& column : table.columns) {
    std::vector<int32_t> formulas;
    for (int32_t code = 0; code < std::ssize(column.values); ++code) {
      if (IsFormula(column.values[code])) formulas.push_back(code);
    }
    if (formulas.size() > kMostFormulas) {
      std::vector<int32_t> counts(column.values.size());
      for (const int32_t code : column.codes) ++counts[code];
      std::ranges::stable_sort(formulas, {}, [&](int32_t code) { return -counts[code]; });
      formulas.resize(kMostFormulas);
    }
    auto& checksums = *column.storage.mutable_formula_checksums();
    for (const int32_t code : formulas) checksums.Add(Checksum(column.values[code]));
    std::ranges::sort(checksums);
  }
}

bool IsNewFormula(std::string_view cell, const v1::Column& column) {
  if (!IsFormula(cell)) return false;
  const auto& checksums = column.storage().formula_checksums();
  if (std::ranges::binary_search(checksums, Checksum(cell))) return false;
  // As in `-EUR 12`.
  return !IsNumeric(column) || !ParseNumber(cell, column);
}

}  // namespace tabgen
