#include "worker/codec/evidence.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "worker/profile/number_scale.h"

namespace tabgen {
namespace {

// `offset` is what a formula adds to the numbers on the column's axis.
Stretches OnAxis(const ValueSet& values, const ColumnCodec& codec, double offset) {
  Stretches stretches = values.stretches;
  for (const Interval& numbers : values.numbers) stretches.push_back(codec.Within(numbers, offset));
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
      } else if (fact.fact().formula().gap()) {
        PropagateGap(fact.columns(0), last);
      } else if (fact.fact().has_calendar() && fact.columns_size() == 3) {
        PropagateCalendar(index);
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

void Evidence::PropagateCalendar(int32_t index) {
  const auto& columns = codec_->coding().facts(index).columns();
  const ColumnCodec& days = codec_->columns()[columns[0]];
  const ColumnCodec& parts = codec_->columns()[columns[1]];
  const Allowed wanted = Possible(columns[2]);
  std::vector<Cell> row(codec_->columns().size());
  ValueSet kept_days;
  ValueSet kept_parts;
  Allowed left;
  for (int32_t day = 0; day < days.coding().pieces_size(); ++day) {
    for (int32_t part = 0; part < parts.coding().pieces_size(); ++part) {
      row[columns[0]].piece = day;
      row[columns[1]].piece = part;
      left = wanted;
      codec_->fact(index).Restrict(columns[2], row, left);
      if (left.stretches().empty()) continue;
      kept_days.stretches.push_back(days.OfPiece(day));
      kept_parts.stretches.push_back(parts.OfPiece(part));
    }
  }
  Require(columns[0], std::move(kept_days));
  Require(columns[1], std::move(kept_parts));
}

void Evidence::PropagateGap(int32_t start, int32_t end) {
  const ColumnCodec& starts = codec_->columns()[start];
  const ColumnCodec& ends = codec_->columns()[end];
  const Interval gaps = ends.Extent();
  const auto start_of = [&](double number) {
    return std::isinf(number) ? Interval{number, number}
                              : EqualNumbers(number, ends.column(), starts.column());
  };
  for (const ValueSet& values : of_column_[end]) {
    // A label may follow any start.
    if (values.numbers.empty() || !values.stretches.empty() || values.negated) continue;
    ValueSet kept = {.stretches = {starts.labels()}};
    for (const Interval& numbers : values.numbers) {
      kept.numbers.push_back(
          {start_of(numbers.low - gaps.high).low, start_of(numbers.high - gaps.low).high});
    }
    Require(start, std::move(kept));
  }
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
