// Cell text to value and back, in a column's own format.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tabgen/v1/table.pb.h"

namespace tabgen {

bool IsMissing(std::string_view cell, const v1::Column& column);

// Whether the column holds integers or decimals.
bool IsNumeric(const v1::Column& column);

// The finite number that a cell spells, or nothing for a missing cell or stray text.
std::optional<double> ParseNumber(std::string_view cell, const v1::Column& column);

// Appends `number` as the column would write it, rounded to the column's `max_decimals`.
void AppendNumber(double number, const v1::NumberFormat& format, std::string& out);

}  // namespace tabgen
