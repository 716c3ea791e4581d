// Cell text to value and back, in a column's own format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tabgen/v1/table.pb.h"

namespace tabgen {

bool IsMissing(std::string_view cell, const v1::Column& column);

// Whether the column holds integers or decimals.
bool IsNumeric(const v1::Column& column);

// The cell's own text, or nothing for a missing cell.
std::optional<std::string_view> ParseLabel(std::string_view cell, const v1::Column& column);

// The finite number that a cell spells, or nothing for a missing cell or stray text.
std::optional<double> ParseNumber(std::string_view cell, const v1::Column& column);

// The same for a whole number that fits in 64 bits. It is exact where a double is not.
std::optional<int64_t> ParseInteger(std::string_view cell, const v1::Column& column);

// The value of true/false, yes/no, t/f, y/n or 1/0 in any case, or nothing for other text.
std::optional<bool> ParseBoolean(std::string_view cell);

// Appends the finite `number` as the column would write it, rounded to its `max_decimals`.
void AppendNumber(double number, const v1::NumberFormat& format, std::string& out);

}  // namespace tabgen
