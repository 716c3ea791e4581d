// Cell text to value and back, in a column's own format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tabgen/v1/table.pb.h"

namespace tabgen {

// Whether the cell is one of the column's missing spellings, or null, absent or unreached.
bool IsMissing(std::string_view cell, const v1::Column& column);

// Whether the column's cells are modelled as numbers: integers, decimals, dates, times, and the
// lengths of arrays.
bool IsNumeric(const v1::Column& column);

// The finite number that stands for a cell, or nothing for a missing cell or stray text. A date or
// a time is a whole number of its column's unit, and long integers count from their origin. The
// column's unit may be left out, and ISO 8601 does for any column's dates.
std::optional<double> ParseNumber(std::string_view cell, const v1::Column& column);

// The whole number that a cell spells, if it fits in 64 bits. It is exact where a double is not.
std::optional<int64_t> ParseInteger(std::string_view cell, const v1::Column& column);

// The exact instant in a column of dates or times, as ParseInstant gives it.
std::optional<int64_t> ParseMicroseconds(std::string_view cell, const v1::Column& column);

// The value of true/false, yes/no, t/f, y/n or 1/0 in any case, or nothing for other text.
std::optional<bool> ParseBoolean(std::string_view cell);

// Appends the cell that the finite `number` stands for, as the column would write it.
void AppendNumber(double number, const v1::Column& column, std::string& out);

}  // namespace tabgen
