// The type that a column has in output with types, when the input had no schema to say so.
#pragma once

#include "tabgen/v1/table.pb.h"

namespace tabgen {

enum class ValueType { kText, kInteger, kDecimal, kBoolean, kDate, kTimeOfDay, kTimestamp };

// A type that loses nothing but the spelling. So a number with a unit or with leading zeros is
// text, and so is all that a file held as a string, unless it is a date or a time.
ValueType ValueTypeOf(const v1::Column& column);

}  // namespace tabgen
