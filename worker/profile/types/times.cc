// Dates, times of day, and both.
#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "re2/re2.h"

#include "core/time_format.h"
#include "worker/profile/types/readers.h"
#include "worker/profile/types/time_guess.h"
#include "worker/profile/types/time_style.h"
#include "worker/profile/types/votes.h"

namespace tabgen {
namespace {

constexpr int64_t kWorkPerTime = 48;
constexpr int kMostPatterns = 6;
// Until the years are known. It only bears on whether `29.02.00` is a date.
constexpr int kAssumedFirstYear = 1969;
// Fewer numbers such as `202403` are months only by chance.
constexpr size_t kLeastCompactMonths = 6;

bool HasDate(std::string_view pattern) { return HasDirective(pattern, "YymbdsLN"); }

// Integers that count seconds, or parts of them, from 1970. Those of this century so far are taken
// for times where the header agrees, since an amount or a key can look just the same.
std::optional<TimeGuess> GuessEpoch(std::string_view cell, bool is_forced) {
  int64_t count = 0;
  if (!absl::SimpleAtoi(cell, &count)) return std::nullopt;
  for (const char* pattern : {"%s", "%L", "%N"}) {
    if (is_forced ? count < 100'000'000'000 : count >= 1'000'000'000 && count < 2'100'000'000) {
      return TimeGuess{.pattern = pattern, .spellings = {""}};
    }
    count /= 1000;
  }
  return std::nullopt;
}

bool HeaderSaysTime(std::string_view header) {
  static const LazyRE2 says_time = {
      R"((?i:(?:time|date|stamp|epoch|created|updated|modified|(?:^|[_. ])(?:at|ts))(?:_?(?:ms|utc))?)$|[a-z]At$)"};
  return RE2::PartialMatch(header, *says_time);
}

// Reads a column with its numbers in one order.
class Survey {
 public:
  Survey(const Inquiry& inquiry, DateOrder order) : inquiry_(inquiry), order_(order) {
    fits_ = FindFirstPattern() && ReadAll();
  }

  bool fits() const { return fits_; }
  bool depends_on_order() const { return depends_on_order_; }
  int64_t stray_rows() const { return stray_rows_; }
  // The last cell that was no date.
  std::string_view stray() const { return stray_; }
  const v1::TimeFormat& format() const { return format_; }

  Reading ToReading() const {
    Reading reading;
    reading.column.set_type(v1::COLUMN_TYPE_DATETIME);
    *reading.column.mutable_time_format() = format_;
    if (shows_order_ && order_ == DateOrder::kDayFirst) reading.convention = Convention::kDayFirst;
    if (shows_order_ && order_ == DateOrder::kMonthFirst)
      reading.convention = Convention::kMonthFirst;
    return reading;
  }

 private:
  std::optional<TimeGuess> Guess(std::string_view cell, bool may_be_epoch) {
    std::optional<TimeGuess> guess = GuessTimePattern(cell, order_);
    depends_on_order_ |= guess && guess->depends_on_order;
    if (guess && ScanTime(cell, guess->pattern, kAssumedFirstYear)) return guess;
    return may_be_epoch ? GuessEpoch(cell, inquiry_.is_forced()) : std::nullopt;
  }

  // The one that most of the sample has.
  bool FindFirstPattern() {
    const std::vector<std::string_view>& sample = inquiry_.cells.sample;
    const bool may_be_epoch = inquiry_.is_forced() || HeaderSaysTime(inquiry_.column.name);
    size_t misses = 0;
    for (const std::string_view cell : sample) {
      if (auto guess = Guess(cell, may_be_epoch)) {
        guesses_.push_back(*std::move(guess));
        continue;
      }
      stray_ = cell;
      if (++misses * 2 > sample.size()) return false;
    }
    Votes<std::string_view> patterns;
    int64_t durations = 0;
    for (const TimeGuess& guess : guesses_) durations += HasDirective(guess.pattern, "K");
    for (TimeGuess& guess : guesses_) {
      if (50 * durations > std::ssize(guesses_)) CountHoursFreely(guess);
      patterns.Add(guess.pattern);
    }
    format_.add_patterns(guesses_.empty() ? "%Y-%m-%d" : patterns.winner());
    shows_order_ = std::ranges::any_of(guesses_, [&](const TimeGuess& guess) {
      return guess.depends_on_order && guess.pattern == format_.patterns(0);
    });
    return format_.patterns(0) != "%Y%m" || inquiry_.is_forced() ||
           inquiry_.cells.present.size() >= kLeastCompactMonths;
  }

  static void CountHoursFreely(TimeGuess& guess) {
    if (!guess.pattern.starts_with("%H")) return;
    guess.pattern[1] = 'K';
    absl::StrReplaceAll({{"H", "K"}}, &guess.spellings.front());
  }

  bool ReadAll() {
    TimeStyle style;
    for (const CountedCell& cell : inquiry_.cells.present) {
      inquiry_.meter.Spend(kWorkPerTime);
      if (Read(cell, style)) continue;
      stray_ = cell.text;
      stray_rows_ += cell.rows;
      if (stray_rows_ > inquiry_.cells.allowed_strays()) return false;
    }
    format_.set_patterns(0, SpellPattern(format_.patterns(0), guesses_));
    style.Complete(inquiry_.cells.allowed_strays(), format_);
    return true;
  }

  // Adds the cell's pattern if it is new and of the same kind.
  bool Read(const CountedCell& cell, TimeStyle& style) {
    for (int i = 0; i < kMostPatterns; ++i) {
      if (i == format_.patterns_size()) {
        const std::optional<TimeGuess> guess = Guess(cell.text, /*may_be_epoch=*/false);
        if (!guess || HasDate(guess->pattern) != HasDate(format_.patterns(0))) return false;
        format_.add_patterns(guess->pattern);
      }
      if (const auto time = ScanTime(cell.text, format_.patterns(i), kAssumedFirstYear)) {
        style.Add(*time, cell.rows, /*has_pattern=*/i == 0);
        return true;
      }
    }
    return false;
  }

  const Inquiry& inquiry_;
  DateOrder order_;
  std::vector<TimeGuess> guesses_;
  v1::TimeFormat format_;
  bool fits_ = false;
  // Whether any cell's pattern does, and whether the first pattern does.
  bool depends_on_order_ = false;
  bool shows_order_ = false;
  int64_t stray_rows_ = 0;
  std::string_view stray_;
};

// A cell that the two read differently, unless only strays differ.
std::optional<std::string_view> FindAmbiguous(const ColumnCells& cells, const v1::TimeFormat& a,
                                              const v1::TimeFormat& b) {
  int64_t tolerated = a.patterns(0) == b.patterns(0) ? cells.allowed_strays() : 0;
  for (const CountedCell& cell : cells.present) {
    if (ParseInstant(cell.text, a) != ParseInstant(cell.text, b)) tolerated -= cell.rows;
    if (tolerated < 0) return cell.text;
  }
  return std::nullopt;
}

bool IsBetter(const Survey& a, const Survey& b) {
  return a.fits() && (!b.fits() || a.stray_rows() < b.stray_rows());
}

}  // namespace

Readings ReadTimes(const Inquiry& inquiry) {
  if (inquiry.cells.present.empty() && !inquiry.is_forced()) return {};
  const Survey day_first(inquiry, DateOrder::kDayFirst);
  if (!day_first.depends_on_order()) {
    return day_first.fits() ? Readings{{day_first.ToReading()}}
                            : Readings{.example = day_first.stray()};
  }
  const Survey month_first(inquiry, DateOrder::kMonthFirst);
  if (IsBetter(day_first, month_first)) return {{day_first.ToReading()}};
  if (IsBetter(month_first, day_first)) return {{month_first.ToReading()}};
  if (!day_first.fits()) {
    const Survey year_first(inquiry, DateOrder::kYearFirst);
    return year_first.fits() ? Readings{{year_first.ToReading()}}
                             : Readings{.example = day_first.stray()};
  }
  Readings readings = {{day_first.ToReading(), month_first.ToReading()}};
  if (const auto cell = FindAmbiguous(inquiry.cells, day_first.format(), month_first.format())) {
    readings.example = *cell;
  } else {
    readings.list.pop_back();
    readings.list.front().convention = Convention::kNone;
  }
  return readings;
}

}  // namespace tabgen
