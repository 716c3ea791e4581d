// Finds the format, if any, in which a column's cells are numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tabgen/v1/table.pb.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

// A distinct cell text, and the number of rows that have it.
struct CountedCell {
  std::string_view text;
  int64_t rows;
};

// What a column's cells are like, when read with one decimal mark. The examples are views of cells.
struct NumberSurvey {
  v1::NumberFormat format;
  // Rows that are not numbers.
  int64_t stray_rows = 0;
  // A number with a decimal mark or a thousands separator.
  std::optional<std::string_view> punctuated;
  // A number that is not a 64-bit integer.
  std::optional<std::string_view> non_integer;
  // Whether any number has a decimal mark.
  bool has_mark = false;
  // Whether any has a leading zero, or too many digits for a quantity, as codes do.
  bool has_codes = false;
};

// Tries each thousands separator that goes with the decimal mark. Gives nothing unless all but a
// few of the rows are numbers. `cells` leaves out the missing ones.
std::optional<NumberSurvey> SurveyNumbers(std::span<const CountedCell> cells, bool decimal_comma,
                                          WorkMeter& meter);

}  // namespace tabgen
