#include "worker/profile/privacy/prefix.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

#include "core/cell_format.h"
#include "worker/profile/column_view.h"
#include "worker/profile/privacy/characters.h"
#include "worker/profile/privacy/stable_hash.h"

namespace tabgen {
namespace {

constexpr int64_t kSampleSize = 20'000;
// In a wide table, only this many columns on each side are tried.
constexpr int kReach = 24;
constexpr int64_t kFewNumbers = 64;
constexpr size_t kLeastValuesPerPrefix = 3;
// With fewer disagreements to remove than this, a prefix cannot show that it predicts anything.
constexpr double kLeastEvidence = 10;

// Two sampled rows.
using Pairs = std::vector<std::pair<int32_t, int32_t>>;

// A value at the first sampled row that has it.
struct Seen {
  int32_t row;
  Characters characters;
};

std::vector<int32_t> Quartiles(const TextColumn& cells, const v1::Column& column,
                               std::span<const int64_t> rows) {
  std::vector<std::pair<double, int32_t>> numbers;
  for (int32_t i = 0; i < std::ssize(rows); ++i) {
    if (const auto number = ParseNumber(cells.values[cells.codes[rows[i]]], column)) {
      numbers.emplace_back(*number, i);
    }
  }
  std::ranges::sort(numbers);
  std::vector<int32_t> quartiles(rows.size(), -1);
  for (size_t rank = 0; rank < numbers.size(); ++rank) {
    quartiles[numbers[rank].second] = static_cast<int32_t>(4 * rank / numbers.size());
  }
  return quartiles;
}

// The length of what nine values in ten begin with.
size_t ConstantLength(std::span<const Seen> values) {
  const Characters& model = values[values.size() / 2].characters;
  std::vector<size_t> lengths;
  for (const Seen& value : values) {
    lengths.push_back(std::ranges::mismatch(model, value.characters).in1 - model.begin());
  }
  const auto tenth = lengths.begin() + std::ssize(lengths) / 10;
  std::ranges::nth_element(lengths, tenth);
  return *tenth;
}

// Pairs each value with the last one before it that has the same prefix.
Pairs PairByPrefix(std::span<const Seen> values, size_t length) {
  Pairs pairs;
  absl::flat_hash_map<std::u32string_view, int32_t> last_row;
  for (const Seen& value : values) {
    if (value.characters.size() <= length) continue;
    const auto [entry, added] = last_row.try_emplace({value.characters.data(), length}, value.row);
    if (!added) pairs.emplace_back(std::exchange(entry->second, value.row), value.row);
  }
  return pairs;
}

double Disagreement(const Pairs& pairs, std::span<const int32_t> classes) {
  const auto differ = [&](const auto& pair) { return classes[pair.first] != classes[pair.second]; };
  return static_cast<double>(std::ranges::count_if(pairs, differ)) /
         static_cast<double>(pairs.size());
}

}  // namespace

PrefixFinder::PrefixFinder(const Table& table, const v1::TableLayout& layout)
    : rows_(SpreadRows(table.row_count(), kSampleSize)) {
  std::ranges::sort(rows_, {}, [](int64_t row) { return MixHash(0, row); });
  for (int column = 0; column < layout.columns_size(); ++column) {
    const TextColumn& cells = table.columns[column];
    const int64_t distinct = std::ssize(cells.values);
    if (IsNumeric(layout.columns(column)) && distinct > kFewNumbers) {
      witnesses_.push_back({column, Quartiles(cells, layout.columns(column), rows_)});
    } else if (distinct > 1 && 2 * distinct <= table.row_count()) {
      Witness& witness = witnesses_.emplace_back(column);
      for (const int64_t row : rows_) witness.classes.push_back(cells.codes[row]);
    }
  }
}

TellingPrefix PrefixFinder::Find(int column, const TextColumn& cells, WorkMeter& meter) const {
  std::vector<Seen> values;
  absl::flat_hash_set<int32_t> codes;
  for (int32_t i = 0; i < std::ssize(rows_); ++i) {
    const int32_t code = cells.codes[rows_[i]];
    if (codes.insert(code).second) values.push_back({i, SplitCharacters(cells.values[code])});
  }
  const size_t constant = ConstantLength(values);
  std::vector<Pairs> pairs_by_length;
  for (size_t length = constant; length <= constant + kLongestPrefix; ++length) {
    Pairs pairs = PairByPrefix(values, length);
    if (kLeastValuesPerPrefix * (values.size() - pairs.size()) > values.size()) break;
    pairs_by_length.push_back(std::move(pairs));
  }

  TellingPrefix prefix;
  for (const Witness& witness : witnesses_) {
    if (witness.column == column || std::abs(witness.column - column) > kReach) continue;
    std::vector<double> errors;
    for (const Pairs& pairs : pairs_by_length) {
      errors.push_back(Disagreement(pairs, witness.classes));
      meter.Spend(std::ssize(pairs));
    }
    if (errors.empty()) break;
    const double least = std::ranges::min(errors);
    const double expected = errors.front() * static_cast<double>(pairs_by_length.back().size());
    // The gain must be large, and well beyond the noise of so many pairs.
    if (expected < kLeastEvidence ||
        least > errors.front() * (1 - std::max(0.25, 3 / std::sqrt(expected)))) {
      continue;
    }
    const auto good =
        std::ranges::find_if(errors, [&](double error) { return error <= 1.15 * least; });
    const size_t length = constant + (good - errors.begin());
    prefix.best = std::max(prefix.best, length);
    if (least == 0) prefix.exact = std::max(prefix.exact, length);
  }
  return prefix;
}

}  // namespace tabgen
