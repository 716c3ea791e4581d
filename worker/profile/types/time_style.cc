#include "worker/profile/types/time_style.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "core/time_format.h"
#include "worker/profile/types/votes.h"

namespace tabgen {
namespace {

// A column of two-digit years is taken to end by this one.
constexpr int kLastLikelyYear = 2049;

v1::TimeUnit CoarsestUnitOf(int64_t local_micros) {
  if (local_micros % 1000 != 0) return v1::TIME_UNIT_MICROSECOND;
  if (local_micros % kMicrosPerSecond != 0) return v1::TIME_UNIT_MILLISECOND;
  if (local_micros % (60 * kMicrosPerSecond) != 0) return v1::TIME_UNIT_SECOND;
  if (local_micros % kMicrosPerDay != 0) return v1::TIME_UNIT_MINUTE;
  return DateOf(local_micros).day == 1 ? v1::TIME_UNIT_MONTH : v1::TIME_UNIT_DAY;
}

v1::TimeUnit FinestUnitOf(std::string_view pattern) {
  if (HasDirective(pattern, "SsLN")) return v1::TIME_UNIT_MICROSECOND;
  if (HasDirective(pattern, "HIK")) return v1::TIME_UNIT_MINUTE;
  return HasDirective(pattern, "d") ? v1::TIME_UNIT_DAY : v1::TIME_UNIT_MONTH;
}

}  // namespace

std::string SpellPattern(std::string_view pattern, std::span<const TimeGuess> guesses) {
  std::vector<Votes<std::string_view>> votes(std::ranges::count(pattern, '%'));
  for (const TimeGuess& guess : guesses) {
    if (guess.pattern != pattern) continue;
    for (size_t i = 0; i < votes.size(); ++i) {
      if (!guess.spellings[i].empty()) votes[i].Add(guess.spellings[i]);
    }
  }
  // Where no cell shows whether the day or the month is padded, it is if the other one is.
  const bool is_unpadded = std::ranges::any_of(
      votes, [](const auto& vote) { return vote.winner() == "%-d" || vote.winner() == "%-m"; });
  std::string spelt;
  for (auto vote = votes.begin(); !pattern.empty();) {
    const auto [letter, literal] = ConsumeDirective(pattern);
    if (letter == 0) {
      spelt += literal;
    } else if (const std::string_view winner = vote++->winner(); !winner.empty()) {
      spelt += winner;
    } else {
      spelt.append(is_unpadded && absl::StrContains("dm", letter) ? "%-" : "%").push_back(letter);
    }
  }
  return spelt;
}

void TimeStyle::Add(const ScannedTime& time, int64_t rows, bool has_pattern) {
  rows_of_unit_[CoarsestUnitOf(time.local_micros)] += rows;
  years_.set(time.year % 100);
  if (!has_pattern) return;
  if (!time.offset_text.empty()) offsets_.Add(time, rows);
  const auto decimals = static_cast<int>(time.fraction.size());
  any_without_fraction_ |= decimals == 0;
  if (decimals == 0) return;
  least_decimals_ = least_decimals_ == 0 ? decimals : std::min(least_decimals_, decimals);
  needed_decimals_ =
      std::max(needed_decimals_, static_cast<int>(time.fraction.find_last_not_of('0') + 1));
}

void TimeStyle::Complete(int64_t allowed_strays, v1::TimeFormat& format) {
  format.set_time_of_day(!HasDirective(format.patterns(0), "YymbBdsLN"));
  format.set_unit(Unit(allowed_strays, format));
  format.set_min_decimals(least_decimals_);
  if (format.unit() > v1::TIME_UNIT_SECOND) format.set_max_decimals(needed_decimals_);
  format.set_omits_zero_fraction(any_without_fraction_ && least_decimals_ > 0);
  if (std::ranges::any_of(format.patterns(), [](const auto& p) { return HasDirective(p, "y"); })) {
    format.set_first_year(FirstYear());
  }
  offsets_.SetOffsets(format);
}

v1::TimeUnit TimeStyle::Unit(int64_t allowed_strays, const v1::TimeFormat& format) const {
  const int coarsest = format.time_of_day() ? v1::TIME_UNIT_MINUTE : v1::TIME_UNIT_MONTH;
  int unit = v1::TIME_UNIT_MICROSECOND;
  for (int64_t finer = rows_of_unit_[unit]; unit > coarsest && finer <= allowed_strays;) {
    finer += rows_of_unit_[--unit];
  }
  return std::min(static_cast<v1::TimeUnit>(unit), FinestUnitOf(format.patterns(0)));
}

// The century changes in the middle of the longest run of years that no cell has.
int TimeStyle::FirstYear() const {
  int last = 0;
  int longest = -1;
  for (int year = 0; year < 100; ++year) {
    if (!years_[year]) continue;
    int run = 0;
    while (!years_[(year + run + 1) % 100]) ++run;
    if (run <= longest) continue;
    last = year;
    longest = run;
  }
  const int last_year = 2000 + last - (2000 + last > kLastLikelyYear ? 100 : 0);
  return last_year + longest / 2 - 99;
}

}  // namespace tabgen
