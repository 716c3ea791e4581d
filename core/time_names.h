// The words in dates and times.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"

namespace tabgen {

inline constexpr auto kMonthNames =
    std::to_array<std::string_view>({"January", "February", "March", "April", "May", "June", "July",
                                     "August", "September", "October", "November", "December"});

inline constexpr auto kWeekdayNames = std::to_array<std::string_view>(
    {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"});

// Each with its offset from UTC in minutes. Where a name has several meanings, this is the
// commonest. A wrong one moves no cell, since a time is written back with the offset it was read
// by.
inline constexpr auto kZoneNames = std::to_array<std::pair<std::string_view, int>>(
    {{"Z", 0},      {"UTC", 0},    {"GMT", 0},    {"WET", 0},    {"WEST", 60},  {"BST", 60},
     {"CET", 60},   {"CEST", 120}, {"EET", 120},  {"EEST", 180}, {"MSK", 180},  {"IST", 330},
     {"SGT", 480},  {"HKT", 480},  {"JST", 540},  {"KST", 540},  {"AEST", 600}, {"AEDT", 660},
     {"NZST", 720}, {"NZDT", 780}, {"EDT", -240}, {"EST", -300}, {"CDT", -300}, {"CST", -360},
     {"MDT", -360}, {"MST", -420}, {"PDT", -420}, {"PST", -480}, {"HST", -600}});

inline constexpr size_t kShortNameSize = 3;

// The index of the name that `word` is, in any case, in full or cut to three letters or more.
inline std::optional<int> FindName(std::string_view word, std::span<const std::string_view> names) {
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return absl::StartsWithIgnoreCase(name, word); });
  if (word.size() < kShortNameSize || found == names.end()) return std::nullopt;
  return static_cast<int>(found - names.begin());
}

// What follows a day's number, as in `2nd`.
constexpr std::string_view OrdinalSuffix(int day) {
  constexpr auto kSuffixes = std::to_array<std::string_view>({"th", "st", "nd", "rd"});
  return kSuffixes[day % 10 > 3 || day / 10 == 1 ? 0 : day % 10];
}

}  // namespace tabgen
