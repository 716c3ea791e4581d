#include "worker/profile/types/conventions.h"

#include "absl/strings/str_cat.h"

#include "core/quoted.h"
#include "core/status_macros.h"

namespace tabgen {

Conventions::Conventions(std::span<const Readings> columns, const v1::CsvDialect& dialect)
    : dialect_(dialect) {
  for (const Readings& readings : columns) {
    if (readings.list.size() == 1) shown_.insert(readings.list.front().convention);
  }
}

absl::StatusOr<v1::Column> Conventions::Choose(const Readings& readings,
                                               std::string_view name) const {
  const v1::Column& first = readings.list.front().column;
  if (readings.list.size() == 1) return first;
  ASSIGN_OR_RETURN(const size_t index, first.has_time_format() ? ChooseOrder(readings, name)
                                                               : ChooseMark(readings, name));
  return readings.list[index].column;
}

absl::StatusOr<size_t> Conventions::ChooseMark(const Readings& readings,
                                               std::string_view name) const {
  const bool any_comma = shown_.contains(Convention::kDecimalComma);
  if (any_comma != shown_.contains(Convention::kDecimalPoint)) return any_comma ? 1 : 0;
  // Files with decimal commas avoid the comma as their separator, and mostly take the semicolon.
  const std::string_view separator = dialect_.separator();
  const bool has_point = readings.list.front().convention == Convention::kDecimalPoint;
  if (separator.empty() || separator == "," || (separator != ";" && has_point)) return 0;
  return absl::InvalidArgumentError(
      absl::StrCat("column ", Quoted(name), " has numbers like ", Quoted(readings.example),
                   ", which may have three decimals or a thousands separator; say which with "
                   "--decimal-mark . or --decimal-mark ,"));
}

absl::StatusOr<size_t> Conventions::ChooseOrder(const Readings& readings,
                                                std::string_view name) const {
  const bool any_month_first = shown_.contains(Convention::kMonthFirst);
  if (any_month_first != shown_.contains(Convention::kDayFirst)) return any_month_first ? 1 : 0;
  if (!dialect_.date_order().empty()) return dialect_.date_order() == "mdy" ? 1 : 0;
  return absl::InvalidArgumentError(
      absl::StrCat("column ", Quoted(name), " has dates like ", Quoted(readings.example),
                   ", which may have the day or the month first; say which with --date-order dmy "
                   "or --date-order mdy"));
}

}  // namespace tabgen
