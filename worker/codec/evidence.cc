#include "worker/codec/evidence.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "worker/profile/formula.h"

namespace tabgen {
namespace {

// `offset` is what a formula adds to the numbers on the column's axis.
Stretches OnAxis(const ValueSet& values, const ColumnCodec& codec, double offset) {
  const auto on_axis = [&](double bound) {
    // The subtraction must not carry a bound across a remainder that it equals.
    const double rounded = RoundToFormat(bound - offset, codec.column().number_format());
    const bool is_noise = std::abs(rounded - (bound - offset)) <= 1e-12 * std::abs(bound);
    const double number = is_noise && offset != 0 ? rounded : bound - offset;
    return codec.Between(number, number);
  };
  Stretches stretches = values.stretches;
  for (const Interval& interval : values.numbers) {
    const Stretch low = on_axis(interval.low);
    const Stretch high = on_axis(interval.high);
    stretches.push_back({interval.low_excluded ? low.end : low.begin,
                         interval.high_excluded ? high.begin : high.end});
  }
  stretches = Unite(std::move(stretches));
  return values.negated ? Complement(stretches, codec.whole()) : stretches;
}

}  // namespace

void Evidence::Require(int32_t column, ValueSet values) {
  const ColumnCodec& codec = codec_->columns()[column];
  if (values.numbers.empty() || !codec_->IsComputed(column)) {
    values = {.stretches = OnAxis(values, codec, /*offset=*/0)};
  }
  of_column_[column].push_back(std::move(values));
}

void Evidence::Restrict(int32_t column, PartialRow row, Allowed& allowed) const {
  for (const ValueSet& values : of_column_[column]) {
    if (values.numbers.empty()) {
      allowed.Intersect(values.stretches);
    } else {
      allowed.Intersect(OnAxis(values, codec_->columns()[column], codec_->Computed(column, row)));
    }
  }
}

int32_t Evidence::EndField() const {
  int32_t end = codec_->field_count();
  while (end > 0 && !IsAbout(codec_->fields()[end - 1].column)) --end;
  return end;
}

Allowed Evidence::Possible(int32_t column) const {
  Allowed possible;
  possible.Reset(codec_->columns()[column].drawable());
  for (const ValueSet& values : of_column_[column]) {
    if (values.numbers.empty()) possible.Intersect(values.stretches);
  }
  return possible;
}

std::optional<int32_t> Evidence::Propagate() {
  for (const Field& field : codec_->fields() | std::views::reverse) {
    if (!IsAbout(field.column)) continue;
    if (Possible(field.column).stretches().empty()) return field.column;
    for (const int32_t index : field.facts) {
      const v1::StoredFact& fact = codec_->coding().facts(index);
      const int32_t last = std::ranges::max(
          fact.columns(), {}, [&](int32_t column) { return codec_->FieldOf(column); });
      if (last != field.column || fact.has_exception_column()) continue;
      if (!fact.combinations().empty()) {
        PropagateCombinations(index);
      } else if (fact.columns_size() == 2) {
        PropagatePair(index, fact.columns(fact.columns(0) == last ? 1 : 0), last);
      }
    }
  }
  return std::nullopt;
}

void Evidence::PropagateCombinations(int32_t index) {
  const v1::StoredFact& fact = codec_->coding().facts(index);
  const int width = fact.columns_size();
  std::vector<Allowed> possible;
  for (const int32_t column : fact.columns()) possible.push_back(Possible(column));

  std::vector<ValueSet> kept(width - 1);
  for (int first = 0; first < fact.combinations_size(); first += width) {
    const auto stretch = [&](int i) {
      return codec_->columns()[fact.columns(i)].OfPiece(fact.combinations(first + i));
    };
    const auto is_possible = [&](int i) { return possible[i].Overlaps(stretch(i)); };
    if (!std::ranges::all_of(std::views::iota(0, width), is_possible)) continue;
    for (int i = 0; i + 1 < width; ++i) kept[i].stretches.push_back(stretch(i));
  }
  for (int i = 0; i + 1 < width; ++i) Require(fact.columns(i), std::move(kept[i]));
}

void Evidence::PropagatePair(int32_t index, int32_t earlier, int32_t later) {
  // A computed column's pieces say nothing of its numbers.
  if (codec_->IsComputed(earlier) || codec_->IsComputed(later)) return;
  const ColumnCodec& codec = codec_->columns()[earlier];
  const Allowed before = Possible(earlier);
  const Allowed wanted = Possible(later);
  std::vector<Cell> row(codec_->columns().size());
  Allowed left;
  const auto leads_on = [&](int32_t piece, double number) {
    row[earlier] = {piece, number};
    left = wanted;
    codec_->fact(index).Restrict(later, row, left);
    return !left.stretches().empty();
  };
  ValueSet kept;
  for (int32_t i = 0; i < codec.coding().pieces_size(); ++i) {
    if (!before.Overlaps(codec.OfPiece(i))) continue;
    const v1::Piece& piece = codec.coding().pieces(i);
    if (piece.has_low() ? leads_on(i, piece.low()) || leads_on(i, piece.high())
                        : leads_on(i, NAN)) {
      kept.stretches.push_back(codec.OfPiece(i));
    }
  }
  Require(earlier, std::move(kept));
}

}  // namespace tabgen
