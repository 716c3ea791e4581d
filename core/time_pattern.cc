#include "core/time_pattern.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "core/number_spelling.h"
#include "core/time_names.h"

namespace tabgen {
namespace {

// For a date such as `Feb 29`, which needs a leap year.
constexpr int kYearOfYearless = 2000;

// Reads one cell. Each function takes its part off the text, and returns whether it was there.
class Scanner {
 public:
  Scanner(std::string_view cell, int first_year) : rest_(cell), first_year_(first_year) {}

  bool Read(Directive directive) {
    switch (directive.letter) {
      case 0:
        return ReadLiteral(directive.flag);
      case 'Y':
        return ReadDatePart(4, 4, year_) && year_ > 0;
      case 'y':
        return ReadDatePart(2, 2, year_) && SetCentury();
      case 'm':
        return ReadDatePart(1, 2, month_);
      case 'b':
      case 'B':
        return ReadMonthName();
      case 'd':
        return ReadDatePart(1, 2, day_);
      case 'o':
        return absl::EqualsIgnoreCase(TakeWord(), OrdinalSuffix(static_cast<int>(day_)));
      case 'a':
      case 'A':
        return FindName(TakeWord(), kWeekdayNames).has_value();
      case 'H':
        return ReadNumber(1, 2, hour_) && hour_ < 24;
      case 'I':
        return ReadNumber(1, 2, hour_) && hour_ <= 12;
      case 'K':
        return ReadNumber(1, 3, hour_);
      case 'R':
        return ReadClockNumber();
      case 'M':
        return ReadNumber(2, 2, minute_) && minute_ < 60;
      case 'S':
        return ReadNumber(2, 2, second_) && second_ < 60 && ReadFraction();
      case 'p':
        return ReadHalfOfDay();
      case 'z':
        return ReadOffset();
      case 's':
        return ReadNumber(1, 11, second_);
      case 'L':
        return ReadNumber(1, 14, millis_);
      case 'N':
        return ReadNumber(1, 17, micros_);
      default:
        return false;
    }
  }

  std::optional<ScannedTime> Finish() {
    const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(year_)),
                                           std::chrono::month(month_), std::chrono::day(day_));
    // Only a duration has hours beyond a day.
    if (!rest_.empty() || !date.ok() || (has_date_ && hour_ >= 24)) return std::nullopt;
    const int64_t days = has_date_ ? std::chrono::sys_days(date).time_since_epoch().count() : 0;
    const int64_t seconds = ((days * 24 + hour_) * 60 + minute_) * 60 + second_;
    time_.local_micros = seconds * kMicrosPerSecond + millis_ * 1000 + micros_;
    time_.year = static_cast<int>(year_);
    return time_;
  }

 private:
  std::string_view Take(size_t most, bool (*is_wanted)(unsigned char)) {
    size_t size = 0;
    while (size < std::min(most, rest_.size()) && is_wanted(rest_[size])) ++size;
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  std::string_view TakeWord() { return Take(rest_.size(), absl::ascii_isalpha); }

  // A space stands for any number of them, some of which may be a number's padding.
  bool ReadLiteral(char character) {
    if (character == ' ') return !Take(rest_.size(), absl::ascii_isblank).empty();
    return absl::ConsumePrefix(&rest_, {&character, 1});
  }

  bool ReadNumber(size_t least, size_t most, int64_t& number) {
    const std::string_view digits = Take(most, absl::ascii_isdigit);
    number = 0;
    for (const char digit : digits) number = 10 * number + (digit - '0');
    return digits.size() >= least;
  }

  // Midnight may be `2400`.
  bool ReadClockNumber() {
    int64_t number = 0;
    if (!ReadNumber(1, 4, number)) return false;
    hour_ = number / 100;
    minute_ = number % 100;
    return minute_ < 60 && number <= 2400;
  }

  bool ReadDatePart(size_t least, size_t most, int64_t& part) {
    has_date_ = true;
    return ReadNumber(least, most, part);
  }

  bool SetCentury() {
    year_ = first_year_ + (year_ + 100 - first_year_ % 100) % 100;
    return true;
  }

  bool ReadMonthName() {
    month_ = FindName(TakeWord(), kMonthNames).value_or(-1) + 1;
    has_date_ = true;
    return month_ > 0;
  }

  bool ReadFraction() {
    const bool has_mark = rest_.starts_with('.') || rest_.starts_with(',');
    if (!has_mark || rest_.size() < 2 || !absl::ascii_isdigit(rest_[1])) return true;
    rest_.remove_prefix(1);
    const std::string_view digits = rest_;
    ReadNumber(1, 6, micros_);
    micros_ *= PowerOfTen(6 - static_cast<int>(digits.size() - rest_.size()));
    Take(3, absl::ascii_isdigit);
    time_.fraction = digits.substr(0, digits.size() - rest_.size());
    return true;
  }

  bool ReadHalfOfDay() {
    const std::string_view word = TakeWord();
    const bool is_afternoon = absl::EqualsIgnoreCase(word, "PM");
    hour_ = hour_ % 12 + (is_afternoon ? 12 : 0);
    return is_afternoon || absl::EqualsIgnoreCase(word, "AM");
  }

  // A name, a signed number of hours and minutes, or both, as in `GMT+01:00`.
  bool ReadOffset() {
    const std::string_view text = rest_;
    if (const std::string_view name = TakeWord(); !name.empty()) {
      const auto* zone =
          std::ranges::find(kZoneNames, name, [](const auto& entry) { return entry.first; });
      if (zone == kZoneNames.end()) return false;
      time_.offset_seconds = 60 * zone->second;
    }
    if (const bool is_west = ReadLiteral('-'); is_west || ReadLiteral('+')) {
      int64_t hours = 0;
      int64_t minutes = 0;
      if (!ReadNumber(1, 2, hours) || !ReadNumber(ReadLiteral(':') ? 2 : 0, 2, minutes) ||
          hours > 14 || minutes >= 60) {
        return false;
      }
      time_.offset_seconds = static_cast<int32_t>((hours * 60 + minutes) * (is_west ? -60 : 60));
    }
    time_.offset_text = text.substr(0, text.size() - rest_.size());
    return !time_.offset_text.empty();
  }

  std::string_view rest_;
  int first_year_;
  ScannedTime time_;
  bool has_date_ = false;
  int64_t year_ = kYearOfYearless;
  int64_t month_ = 1;
  int64_t day_ = 1;
  int64_t hour_ = 0;
  int64_t minute_ = 0;
  int64_t second_ = 0;
  int64_t millis_ = 0;
  int64_t micros_ = 0;
};

}  // namespace

bool HasDirective(std::string_view pattern, std::string_view letters) {
  while (!pattern.empty()) {
    if (absl::StrContains(letters, ConsumeDirective(pattern).letter)) return true;
  }
  return false;
}

std::optional<ScannedTime> ScanTime(std::string_view cell, std::string_view pattern,
                                    int first_year) {
  Scanner scanner(absl::StripAsciiWhitespace(cell), first_year);
  while (!pattern.empty()) {
    if (!scanner.Read(ConsumeDirective(pattern))) return std::nullopt;
  }
  return scanner.Finish();
}

}  // namespace tabgen
