// Reads the values and bounds that a spec gives for a column.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

#include "core/status_macros.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/interval.h"

namespace tabgen {

// The column's number for a text that is written as its cells are, as a plain number or as an ISO
// date. Nothing for other texts, and in a column that holds no numbers.
std::optional<double> ParseDeclaredNumber(std::string_view text, const v1::Column& column);

// Equal for texts that mean the same in the column, such as `5` and `5.0`, or `True` and `true`.
// A spelling of a missing cell that the column does not have counts as its first.
std::string ValueKey(std::string_view text, const v1::Column& column);

// INVALID_ARGUMENT if the text is no number of the column.
absl::StatusOr<double> ParseBound(std::string_view text, const v1::Column& column);

// The numbers between the bounds of a RangeRule or a Condition.
template <typename Bounds>
absl::StatusOr<Interval> IntervalOf(const Bounds& bounds, const v1::Column& column) {
  Interval interval = {.low_excluded = bounds.low_excluded(),
                       .high_excluded = bounds.high_excluded()};
  if (bounds.has_low()) {
    ASSIGN_OR_RETURN(interval.low, ParseBound(bounds.low(), column));
  }
  if (bounds.has_high()) {
    ASSIGN_OR_RETURN(interval.high, ParseBound(bounds.high(), column));
  }
  return interval;
}

}  // namespace tabgen
