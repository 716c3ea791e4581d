#include "worker/codec/fit_column.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "worker/codec/number_coding.h"
#include "worker/profile/formula.h"

namespace tabgen {
namespace {

// Labels beyond these share one symbol, and are drawn from it by their frequencies. So do a large
// vocabulary's rare labels, about which a model could only learn their own rows by heart.
constexpr int64_t kMostLabelSymbols = 2048;
constexpr int64_t kSmallVocabulary = 64;
constexpr int64_t kRareLabelCount = 2;

// Each of these sets `pieces` for the rows that it is about.

void AddNumbers(const ColumnView& column, const ColumnNeeds& needs, v1::ColumnCoding& coding,
                std::vector<int32_t>& pieces) {
  std::vector<SeenNumber> numbers;
  for (const int32_t code : column.number_codes()) {
    const std::string& text = column.cells().values[code];
    numbers.push_back({column.NumberOfCode(code), column.counts()[code], text,
                       needs.keep_all || needs.kept_texts.contains(text)});
  }
  std::vector<int32_t> piece_of_code(column.counts().size());
  for (size_t i = 0; const int32_t piece : AddNumberCoding(numbers, coding)) {
    piece_of_code[column.number_codes()[i++]] = piece;
  }
  for (int64_t row = 0; row < column.rows(); ++row) pieces[row] = piece_of_code[column.code(row)];
}

void AddRemainders(const ColumnView& column, const ColumnNeeds& needs, v1::ColumnCoding& coding,
                   std::vector<int32_t>& pieces) {
  std::map<double, std::vector<int64_t>> rows_of_remainder;
  for (int64_t row = 0; row < column.rows(); ++row) {
    if (std::isnan(column.number(row))) continue;
    const double remainder = column.number(row) - needs.computed[row];
    rows_of_remainder[RoundToFormat(remainder, column.column().number_format())].push_back(row);
  }
  std::vector<SeenNumber> numbers;
  numbers.reserve(rows_of_remainder.size());
  for (const auto& [remainder, rows] : rows_of_remainder)
    numbers.push_back({remainder, std::ssize(rows)});
  const std::vector<int32_t> number_pieces = AddNumberCoding(numbers, coding);
  for (size_t i = 0; const auto& [remainder, rows] : rows_of_remainder) {
    for (const int64_t row : rows) pieces[row] = number_pieces[i];
    ++i;
  }
  coding.mutable_result_range()->set_low(column.NumberOfCode(column.number_codes().front()));
  coding.mutable_result_range()->set_high(column.NumberOfCode(column.number_codes().back()));
}

void AddLabels(const ColumnView& column, v1::ColumnCoding& coding, std::vector<int32_t>& pieces) {
  const std::vector<int64_t>& counts = column.counts();
  std::vector<int32_t> codes;
  for (int32_t code = 0; code < std::ssize(counts); ++code) {
    if (std::isnan(column.NumberOfCode(code))) codes.push_back(code);
  }
  std::ranges::stable_sort(codes, std::greater(), [&](int32_t code) { return counts[code]; });

  std::vector<int32_t> piece_of_code(counts.size());
  for (int64_t rank = 1; const int32_t code : codes) {
    piece_of_code[code] = coding.pieces_size();
    v1::Piece& piece = *coding.add_pieces();
    piece.set_text(column.cells().values[code]);
    piece.set_count(counts[code]);
    const bool is_common = counts[code] > kRareLabelCount || std::ssize(codes) <= kSmallVocabulary;
    if ((is_common && rank <= kMostLabelSymbols) || rank == std::ssize(codes)) {
      coding.add_symbol_ends(coding.pieces_size());
    }
    ++rank;
  }
  for (int64_t row = 0; row < column.rows(); ++row) {
    if (std::isnan(column.number(row))) pieces[row] = piece_of_code[column.code(row)];
  }
}

}  // namespace

std::vector<int32_t> FitColumn(const ColumnView& column, const ColumnNeeds& needs,
                               v1::ColumnCoding& coding) {
  std::vector<int32_t> pieces(column.rows());
  (needs.computed.empty() ? AddNumbers : AddRemainders)(column, needs, coding, pieces);
  AddLabels(column, coding, pieces);
  return pieces;
}

}  // namespace tabgen
