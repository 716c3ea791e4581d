#include "core/columnar/temporal.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <system_error>

#include "absl/numeric/int128.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/civil_time.h"
#include "arrow/type.h"

#include "core/time_pattern.h"

namespace tabgen {
namespace {

constexpr int64_t kNanosPerSecond = 1'000'000'000;
constexpr absl::CivilSecond kEpoch(1970);

int64_t TicksPerSecond(arrow::TimeUnit::type unit) {
  constexpr std::array<int64_t, 4> kTicks = {1, 1'000, 1'000'000, kNanosPerSecond};
  return kTicks[unit];
}

// Takes a number, and then `separator` if it follows.
bool ConsumeField(std::string_view& text, std::string_view separator, int64_t& field) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), field);
  text.remove_prefix(end - text.begin());
  absl::ConsumePrefix(&text, separator);
  return error == std::errc();
}

}  // namespace

std::optional<TemporalFormat> TemporalFormat::Of(const arrow::DataType& type) {
  TemporalFormat format;
  if (type.id() == arrow::Type::DATE32 || type.id() == arrow::Type::DATE64) {
    format.has_date_ = true;
    format.ticks_per_second_ = type.id() == arrow::Type::DATE64 ? 1'000 : 0;
  } else if (type.id() == arrow::Type::TIME32 || type.id() == arrow::Type::TIME64) {
    format.has_time_ = true;
    format.ticks_per_second_ = TicksPerSecond(static_cast<const arrow::TimeType&>(type).unit());
  } else if (type.id() == arrow::Type::TIMESTAMP) {
    const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
    format.has_date_ = format.has_time_ = true;
    format.is_utc_ = !timestamp.timezone().empty();
    format.ticks_per_second_ = TicksPerSecond(timestamp.unit());
  } else {
    return std::nullopt;
  }
  return format;
}

int TemporalFormat::NeededDigits(int64_t ticks) const {
  int digits = 0;
  for (int64_t step = ticks_per_second_; step > 1 && ticks % step != 0; step /= 1'000) digits += 3;
  return digits;
}

std::string TemporalFormat::Text(int64_t ticks, int digits) const {
  int64_t seconds = ticks_per_second_ == 0 ? ticks * kSecondsPerDay : ticks / ticks_per_second_;
  int64_t fraction = ticks_per_second_ == 0 ? 0 : ticks % ticks_per_second_;
  if (fraction < 0) {
    --seconds;
    fraction += ticks_per_second_;
  }
  const absl::CivilSecond time = kEpoch + seconds;
  const auto two = [](int field) { return absl::Dec(field, absl::kZeroPad2); };
  std::string text;
  if (has_date_) {
    absl::StrAppend(&text, absl::Dec(time.year(), absl::kZeroPad4), "-", two(time.month()), "-",
                    two(time.day()), has_time_ ? "T" : "");
  }
  if (!has_time_) return text;
  absl::StrAppend(&text, two(time.hour()), ":", two(time.minute()), ":", two(time.second()));
  if (digits > 0) {
    const int64_t nanos = fraction * (kNanosPerSecond / ticks_per_second_);
    absl::StrAppend(&text, ".", absl::Dec(nanos, absl::kZeroPad9));
    text.resize(text.size() - 9 + digits);
  }
  if (is_utc_) text.push_back('Z');
  return text;
}

std::optional<int64_t> TemporalFormat::Parse(std::string_view text) const {
  constexpr std::array<std::string_view, 6> kSeparators = {"-", "-", "T", ":", ":", "."};
  // No timestamp reaches this year, and fields below it cannot overflow.
  constexpr int64_t kMostField = int64_t{1} << 39;
  std::array<int64_t, 6> fields = {1970, 1, 1};
  for (int i = has_date_ ? 0 : 3; i < (has_time_ ? 6 : 3); ++i) {
    if (!ConsumeField(text, kSeparators[i], fields[i])) return std::nullopt;
    if (fields[i] > kMostField || fields[i] < -kMostField) return std::nullopt;
  }
  absl::ConsumeSuffix(&text, "Z");
  if (!std::ranges::all_of(text, absl::ascii_isdigit)) return std::nullopt;

  const absl::CivilSecond time(fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]);
  const absl::CivilDay day(time);
  const int64_t days = day - absl::CivilDay(kEpoch);
  if (ticks_per_second_ == 0) return days;
  absl::int128 ticks =
      (absl::int128(days) * kSecondsPerDay + (time - absl::CivilSecond(day))) * ticks_per_second_;
  int64_t worth = ticks_per_second_;
  for (const char digit : text) ticks += (digit - '0') * (worth /= 10);
  using Limits = std::numeric_limits<int64_t>;
  return static_cast<int64_t>(std::clamp<absl::int128>(ticks, Limits::min(), Limits::max()));
}

}  // namespace tabgen
