// Any cell is no number, or a finite one that its column can write and read again.
#include <cmath>
#include <optional>
#include <string>

#include "fuzz/fuzz.h"

#include "core/cell_format.h"
#include "core/number_spelling.h"

namespace tabgen {

void Fuzz(std::string_view input) {
  for (const bool comma : {false, true}) {
    v1::Column column;
    column.set_type(v1::COLUMN_TYPE_DECIMAL);
    v1::NumberFormat& format = *column.mutable_number_format();
    format.set_decimal_comma(comma);
    format.set_thousands_separator(comma ? "." : ",");
    const std::optional<NumberSpelling> number = ScanNumberWithAnyUnit(input, format);
    if (!number) continue;
    Require(std::isfinite(number->value), "a number is finite");
    Require(!number->integer || static_cast<double>(*number->integer) == number->value,
            "an integer has its double's value");

    format.set_max_decimals(number->needed_decimals);
    std::string cell;
    AppendNumber(number->value, column, cell);
    Require(ParseNumber(cell, column) == number->value, "a number is written as it was read");
  }
}

}  // namespace tabgen
