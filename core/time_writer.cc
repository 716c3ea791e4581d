#include "core/time_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "absl/strings/ascii.h"

#include "core/number_noise.h"
#include "core/number_spelling.h"
#include "core/time_format.h"
#include "core/time_names.h"

namespace tabgen {
namespace {

// Writes one instant.
class Writer {
 public:
  Writer(int64_t micros, const v1::TimeFormat& format, std::string& out)
      : format_(format),
        out_(out),
        instant_(micros),
        local_(LocalTimeOf(micros, format)),
        date_(DateOf(local_)),
        of_day_(local_ - FloorDivide(local_, kMicrosPerDay) * kMicrosPerDay),
        second_(of_day_ / kMicrosPerSecond) {}

  void Write(Directive directive) {
    const char flag = directive.flag;
    switch (directive.letter) {
      case 'Y':
        WriteTwoDigits(date_.year / 100 % 100, 0);
        [[fallthrough]];
      case 'y':
        WriteTwoDigits(date_.year % 100, 0);
        break;
      case 'm':
        WriteTwoDigits(date_.month, flag);
        break;
      case 'b':
        WriteWord(kMonthNames[date_.month - 1].substr(0, kShortNameSize), flag);
        break;
      case 'B':
        WriteWord(kMonthNames[date_.month - 1], flag);
        break;
      case 'd':
        WriteTwoDigits(date_.day, flag);
        break;
      case 'o':
        WriteWord(OrdinalSuffix(date_.day), flag);
        break;
      case 'a':
        WriteWord(kWeekdayNames[WeekdayOf(local_)].substr(0, kShortNameSize), flag);
        break;
      case 'A':
        WriteWord(kWeekdayNames[WeekdayOf(local_)], flag);
        break;
      case 'H':
        WriteTwoDigits(second_ / 3600, flag);
        break;
      case 'I':
        WriteTwoDigits((second_ / 3600 + 11) % 12 + 1, flag);
        break;
      case 'K':
        WriteHours(std::max<int64_t>(0, local_) / kMicrosPerSecond / 3600, flag);
        break;
      case 'R':
        WriteClockNumber(std::max<int64_t>(0, local_) / kMicrosPerSecond / 60, flag);
        break;
      case 'M':
        WriteTwoDigits(second_ / 60 % 60, 0);
        break;
      case 'S':
        WriteTwoDigits(second_ % 60, 0);
        WriteFraction(flag == ',' ? ',' : '.');
        break;
      case 'p':
        WriteWord(second_ < kSecondsPerDay / 2 ? "AM" : "PM", flag);
        break;
      case 'z':
        WriteWord(OffsetAt(instant_, format_).text(), 0);
        break;
      case 's':
        WriteInteger(instant_ / kMicrosPerSecond);
        break;
      case 'L':
        WriteInteger(instant_ / 1000);
        break;
      case 'N':
        WriteInteger(instant_);
        break;
      default:
        out_.push_back(flag);
    }
  }

 private:
  void WriteTwoDigits(int64_t number, char flag) {
    if (number >= 10 || flag != '-') {
      out_.push_back(number < 10 && flag == '_' ? ' ' : static_cast<char>('0' + number / 10));
    }
    out_.push_back(static_cast<char>('0' + number % 10));
  }

  void WriteInteger(int64_t number) {
    std::array<char, 20> digits;
    out_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  }

  void WriteHours(int64_t hours, char flag) {
    hours < 100 ? WriteTwoDigits(hours, flag) : WriteInteger(hours);
  }

  void WriteClockNumber(int64_t minutes, char flag) {
    const bool has_hours = minutes >= 60 || flag != '-';
    if (has_hours) WriteHours(minutes / 60, flag);
    WriteTwoDigits(minutes % 60, has_hours ? '\0' : flag);
  }

  void WriteWord(std::string_view word, char flag) {
    for (char letter : word) {
      if (flag == '^') letter = absl::ascii_toupper(letter);
      if (flag == '#') letter = absl::ascii_tolower(letter);
      out_.push_back(letter);
    }
  }

  void WriteFraction(char mark) {
    constexpr int kNanoDigits = 9;
    int decimals = std::max(format_.min_decimals(), format_.max_decimals());
    if (decimals == 0) return;
    int64_t nanos = of_day_ % kMicrosPerSecond * 1000;
    if (format_.max_decimals() > 6) nanos += NoiseOf(instant_) % 1000;
    nanos -= nanos % PowerOfTen(kNanoDigits - format_.max_decimals());
    if (nanos == 0 && format_.omits_zero_fraction()) return;
    // The leading 1 keeps the zeros after it.
    std::array<char, kNanoDigits + 1> digits;
    std::to_chars(digits.begin(), digits.end(), PowerOfTen(kNanoDigits) + nanos);
    while (decimals > format_.min_decimals() && digits[decimals] == '0') --decimals;
    digits.front() = mark;
    out_.append(digits.data(), decimals + 1);
  }

  const v1::TimeFormat& format_;
  std::string& out_;
  int64_t instant_;
  int64_t local_;
  CivilDate date_;
  // Microseconds and seconds since midnight.
  int64_t of_day_;
  int64_t second_;
};

}  // namespace

void WriteInstant(int64_t micros, const v1::TimeFormat& format, std::string& out) {
  Writer writer(micros, format, out);
  for (std::string_view pattern = format.patterns(0); !pattern.empty();) {
    writer.Write(ConsumeDirective(pattern));
  }
}

}  // namespace tabgen
