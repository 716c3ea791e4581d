#include "worker/profile/number_survey.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/match.h"

#include "core/number_spelling.h"

namespace tabgen {
namespace {

constexpr int64_t kWorkPerNumber = 32;

// One row in fifty, or in a short column up to three rows and one in ten.
int64_t AllowedStrays(std::span<const CountedCell> cells) {
  int64_t rows = 0;
  for (const CountedCell& cell : cells) rows += cell.rows;
  return std::max(rows / 50, std::min<int64_t>(3, rows / 10));
}

std::optional<NumberSurvey> Survey(std::span<const CountedCell> cells, v1::NumberFormat format,
                                   int64_t allowed_strays, WorkMeter& meter) {
  NumberSurvey survey;
  std::optional<int> min_decimals;
  bool grouped = false;
  for (const CountedCell& cell : cells) {
    meter.Spend(kWorkPerNumber);
    const std::optional<NumberSpelling> number = ScanNumber(cell.text, format);
    if (!number) {
      survey.stray_rows += cell.rows;
      if (survey.stray_rows > allowed_strays) return std::nullopt;
      continue;
    }
    format.set_max_decimals(std::max(format.max_decimals(), number->needed_decimals));
    if (!number->has_exponent) {
      min_decimals =
          std::min(min_decimals.value_or(number->written_decimals), number->written_decimals);
    }
    if (number->has_mark || number->has_thousands_separator) survey.punctuated = cell.text;
    if (!number->integer) survey.non_integer = cell.text;
    grouped |= number->has_thousands_separator;
    survey.has_mark |= number->has_mark;
    survey.has_codes |= number->has_leading_zero ||
                        (!number->integer && !number->has_mark && !number->has_exponent);
  }
  format.set_min_decimals(min_decimals.value_or(0));
  if (!grouped) format.clear_thousands_separator();
  survey.format = std::move(format);
  return survey;
}

}  // namespace

std::optional<NumberSurvey> SurveyNumbers(std::span<const CountedCell> cells, bool decimal_comma,
                                          WorkMeter& meter) {
  const std::array<std::string_view, 8> separators = {
      "", decimal_comma ? "." : ",", " ", "\u00A0", "\u2009", "\u202F", "'", "\u2019"};
  std::optional<NumberSurvey> best;
  for (const std::string_view separator : separators) {
    const auto has_it = [&](const CountedCell& cell) {
      return absl::StrContains(cell.text, separator);
    };
    if (std::ranges::none_of(cells, has_it)) continue;
    v1::NumberFormat format;
    format.set_decimal_comma(decimal_comma);
    format.set_thousands_separator(separator);
    const int64_t allowed = best ? best->stray_rows - 1 : AllowedStrays(cells);
    if (auto survey = Survey(cells, std::move(format), allowed, meter)) best = std::move(survey);
    if (best && best->stray_rows == 0) break;
  }
  return best;
}

}  // namespace tabgen
