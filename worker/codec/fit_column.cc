#include "worker/codec/fit_column.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

#include "worker/codec/number_coding.h"
#include "worker/codec/outliers.h"
#include "worker/profile/formula.h"
#include "worker/profile/privacy/protect.h"

namespace tabgen {
namespace {

// A large vocabulary's rare labels share one symbol, since a model could only learn their own rows
// by heart.
constexpr int64_t kSmallVocabulary = 64;
constexpr int64_t kRareLabelCount = 2;
// As a multiple of a formula's usual remainder.
constexpr double kFarMiss = 8;

std::vector<SeenNumber> ListNumbers(const ColumnView& column, const ColumnNeeds& needs) {
  const std::vector<int32_t> holders = needs.rarity.CountHolders(column.cells());
  std::vector<SeenNumber> numbers;
  for (const int32_t code : column.number_codes()) {
    const std::string& text = column.cells().values[code];
    numbers.push_back({column.NumberOfCode(code), column.counts()[code], holders[code], text,
                       needs.kept_texts.contains(text)});
  }
  return numbers;
}

// The functions that add a coding set `pieces` for the rows that they are about.

void AddNumbers(const ColumnView& column, const ColumnNeeds& needs, v1::ColumnCoding& coding,
                std::vector<int32_t>& pieces) {
  if (column.number_codes().empty()) return;
  const std::vector<int32_t> number_pieces =
      AddNumberCoding(ListNumbers(column, needs), {needs.keep_all, needs.rarity.threshold}, coding);
  std::vector<int32_t> piece_of_code(column.counts().size());
  for (size_t i = 0; const int32_t code : column.number_codes())
    piece_of_code[code] = number_pieces[i++];
  for (int64_t row = 0; row < column.rows(); ++row) pieces[row] = piece_of_code[column.code(row)];
}

// The values that many rows have in place of the formula's, such as a total of 0 for a cancelled
// order. They are coded as labels, since no remainder would hit them.
std::vector<bool> FindOverrides(const ColumnView& column, const ColumnNeeds& needs) {
  std::vector<double> misses;
  const auto miss = [&](int64_t row) { return std::abs(column.number(row) - needs.computed[row]); };
  // A time counts once, since most rows may have the sentinel for "still open".
  std::vector<bool> is_counted(column.counts().size());
  for (int64_t row = 0; row < column.rows(); ++row) {
    if (std::isnan(miss(row)) || is_counted[column.code(row)]) continue;
    is_counted[column.code(row)] = column.column().has_time_format();
    misses.push_back(miss(row));
  }
  const auto usual = misses.begin() + std::ssize(misses) * 4 / 5;
  std::ranges::nth_element(misses, usual);

  std::vector<int64_t> far_rows(column.counts().size());
  for (int64_t row = 0; row < column.rows(); ++row)
    far_rows[column.code(row)] += miss(row) > kFarMiss * *usual;
  const std::vector<int32_t> holders = needs.rarity.CountHolders(column.cells());
  std::vector<bool> overrides(far_rows.size());
  for (size_t code = 0; code < far_rows.size(); ++code) {
    // The share keeps a common surcharge from making each of the totals a label.
    overrides[code] = far_rows[code] >= std::max<int64_t>(5, column.rows() / 500) &&
                      10 * far_rows[code] > 7 * column.counts()[code] &&
                      holders[code] >= needs.rarity.threshold;
  }
  return overrides;
}

// It leaves out the overrides, since a sentinel would stretch it far past the real results.
void SetResultRange(const ColumnView& column, const ColumnNeeds& needs,
                    const std::vector<bool>& is_label, v1::ColumnCoding& coding) {
  std::vector<SeenNumber> computed;
  for (size_t i = 0; const SeenNumber& seen : ListNumbers(column, needs)) {
    if (!is_label[column.number_codes()[i++]]) computed.push_back(seen);
  }
  v1::Range& range = *coding.mutable_result_range();
  if (computed.empty()) return;
  const std::vector<double> results =
      MoveOutliers(computed, needs.rarity.threshold, /*is_closed=*/false);
  range.set_low(results.front());
  range.set_high(results.back());
}

void AddRemainders(const ColumnView& column, const ColumnNeeds& needs,
                   const std::vector<bool>& is_label, v1::ColumnCoding& coding,
                   std::vector<int32_t>& pieces) {
  std::map<double, std::vector<int64_t>> rows_of_remainder;
  for (int64_t row = 0; row < column.rows(); ++row) {
    if (is_label[column.code(row)]) continue;
    const double remainder = column.number(row) - needs.computed[row];
    rows_of_remainder[RoundToFormat(remainder, column.column().number_format())].push_back(row);
  }
  std::vector<SeenNumber> numbers;
  numbers.reserve(rows_of_remainder.size());
  for (const auto& [remainder, rows] : rows_of_remainder) {
    Tally holders;
    for (const int64_t row : rows) holders.Add(needs.rarity.HolderOf(row));
    numbers.push_back({remainder, std::ssize(rows), holders.count});
  }
  const std::vector<int32_t> number_pieces =
      AddNumberCoding(numbers, {.threshold = needs.rarity.threshold}, coding);
  for (size_t i = 0; const auto& [remainder, rows] : rows_of_remainder) {
    for (const int64_t row : rows) pieces[row] = number_pieces[i];
    ++i;
  }
  SetResultRange(column, needs, is_label, coding);
}

// Labels that share a symbol are drawn without regard to the row, so they should at least look
// alike. In a text that also keeps a word that follows a space apart from one that does not.
int PoolOf(std::string_view label) {
  const bool is_spaced = absl::ConsumePrefix(&label, " ");
  const char first = label.empty() ? '\0' : label.front();
  return (is_spaced ? 3 : 0) + (absl::ascii_isdigit(first) ? 2 : absl::ascii_isupper(first));
}

void AddLabels(const ColumnView& column, const ColumnNeeds& needs,
               const std::vector<bool>& is_label, v1::ColumnCoding& coding,
               std::vector<int32_t>& pieces) {
  const std::vector<int64_t>& counts = column.counts();
  const std::vector<std::string>& texts = column.cells().values;
  std::vector<int32_t> codes;
  for (int32_t code = 0; code < std::ssize(counts); ++code) {
    if (is_label[code] && !IsWithheld(texts[code])) codes.push_back(code);
  }
  const auto is_distinct = [&](int32_t code) { return texts[code] == needs.distinct_label; };
  std::ranges::stable_sort(codes, std::greater(), [&](int32_t code) {
    return std::pair(is_distinct(code), counts[code]);
  });

  const auto pooled = std::ranges::find_if(codes, [&](const int32_t& code) {
    const bool is_common = counts[code] > kRareLabelCount || std::ssize(codes) <= kSmallVocabulary;
    return !is_distinct(code) && (!is_common || &code - codes.data() >= needs.most_label_symbols);
  });
  const auto pool = [&](int32_t code) { return PoolOf(texts[code]); };
  std::ranges::stable_sort(pooled, codes.end(), {}, pool);

  std::vector<int32_t> piece_of_code(counts.size(), kWithheldPiece);
  for (auto code = codes.begin(); code != codes.end(); ++code) {
    piece_of_code[*code] = coding.pieces_size();
    v1::Piece& piece = *coding.add_pieces();
    piece.set_text(texts[*code]);
    piece.set_count(counts[*code]);
    if (code < pooled || code + 1 == codes.end() || pool(code[0]) != pool(code[1])) {
      coding.add_symbol_ends(coding.pieces_size());
    }
  }
  for (int64_t row = 0; row < column.rows(); ++row) {
    if (is_label[column.code(row)]) pieces[row] = piece_of_code[column.code(row)];
  }
}

void AddWithheld(v1::ColumnCoding& coding, std::vector<int32_t>& pieces) {
  const int64_t count = std::ranges::count(pieces, kWithheldPiece);
  if (count == 0) return;
  std::ranges::replace(pieces, kWithheldPiece, coding.pieces_size());
  v1::Piece& piece = *coding.add_pieces();
  piece.set_count(count);
  piece.set_withheld(true);
  coding.add_symbol_ends(coding.pieces_size());
}

}  // namespace

std::vector<int32_t> FitColumn(const ColumnView& column, const ColumnNeeds& needs,
                               v1::ColumnCoding& coding) {
  std::vector<int32_t> pieces(column.rows());
  std::vector<bool> is_label = needs.computed.empty() ? std::vector<bool>(column.counts().size())
                                                      : FindOverrides(column, needs);
  for (int32_t code = 0; code < std::ssize(is_label); ++code) {
    if (std::isnan(column.NumberOfCode(code))) is_label[code] = true;
  }
  if (needs.computed.empty()) {
    AddNumbers(column, needs, coding, pieces);
  } else {
    AddRemainders(column, needs, is_label, coding, pieces);
  }
  AddLabels(column, needs, is_label, coding, pieces);
  AddWithheld(coding, pieces);
  return pieces;
}

}  // namespace tabgen
