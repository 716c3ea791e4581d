// Reads the values and bounds that a spec gives for a column.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

#include "tabgen/v1/constraint.pb.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/interval.h"

namespace tabgen {

// The column's number for a text that is written as its cells are, as a plain number or as an ISO
// date. Nothing for other texts, and in a column that holds no numbers.
std::optional<double> ParseDeclaredNumber(std::string_view text, const v1::Column& column);

// Equal for texts that mean the same in the column, such as `5` and `5.0`, or `True` and `true`.
// A spelling of a missing cell that the column does not have counts as its first.
std::string ValueKey(std::string_view text, const v1::Column& column);

// INVALID_ARGUMENT if a bound is no number of the column.
absl::StatusOr<Interval> IntervalOf(const v1::RangeRule& rule, const v1::Column& column);

}  // namespace tabgen
