// What is known of a row before it is drawn: conditions on it, or the cells that it already has.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "worker/codec/row_codec.h"
#include "worker/codec/stretch.h"
#include "worker/profile/interval.h"

namespace tabgen {

// Some of a column's values.
struct ValueSet {
  Stretches stretches;
  // These become stretches only once it is known what a formula adds to the axis' numbers.
  std::vector<Interval> numbers;
  // All other values instead.
  bool negated = false;
};

class Evidence {
 public:
  // `codec` must outlive the evidence.
  explicit Evidence(const RowCodec& codec) : codec_(&codec), of_column_(codec.columns().size()) {}

  // Adds that `column` has one of `values`.
  void Require(int32_t column, ValueSet values);

  // Rules out the values of earlier columns after which the facts would leave nothing that is
  // required. Returns a column that has no value left, if there is one.
  std::optional<int32_t> Propagate();

  bool IsAbout(int32_t column) const { return !of_column_[column].empty(); }
  // One past the last field that the evidence is about.
  int32_t EndField() const;

  // All that `column` may hold in any row.
  Allowed Possible(int32_t column) const;

  // Cuts `allowed` down to what `column` must hold, after the earlier cells of `row`.
  void Restrict(int32_t column, PartialRow row, Allowed& allowed) const;

 private:
  // Each is for one fact, whose last column the evidence is about.
  void PropagateCombinations(int32_t index);
  void PropagateCalendar(int32_t index);
  void PropagateGap(int32_t start, int32_t end);
  void PropagatePair(int32_t index, int32_t earlier, int32_t later);

  const RowCodec* codec_;
  // A cell must be in all of its column's sets.
  std::vector<std::vector<ValueSet>> of_column_;
};

}  // namespace tabgen
