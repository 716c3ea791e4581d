// Guesses the pattern of one date or time.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tabgen {

// How to take three numbers of which the first is no four-digit year.
enum class DateOrder { kDayFirst, kMonthFirst, kYearFirst };

struct TimeGuess {
  // With no flags, and with `%a` and `%b` for names of any length, so that it is the same for all
  // of a column's cells.
  std::string pattern;
  // Each of its directives as this cell spells it, such as `%-d`. Empty where the cell does not
  // show that, as the 12th does not.
  std::vector<std::string> spellings;
  // Whether another order would give another pattern.
  bool depends_on_order = false;
};

// Goes by the cell's shape, so the cell need not be a real date in that pattern.
std::optional<TimeGuess> GuessTimePattern(std::string_view cell, DateOrder order);

}  // namespace tabgen
