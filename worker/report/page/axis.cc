#include "worker/report/page/axis.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"

#include "core/time_format.h"
#include "worker/report/statistics.h"

namespace tabgen::report {
namespace {

constexpr int64_t kMostFittedRows = 50'000;
// This share of the numbers at either end has no say in the range.
constexpr double kTailShare = 0.005;
// Keeps 0.3 out of the bin that ends at 3 times 0.1.
constexpr double kEdgeTolerance = 1e-9;

constexpr double kHour = 3600;
constexpr double kDay = 24 * kHour;
constexpr double kYear = 365.2425 * kDay;
// In seconds. Whole weeks keep a weekly pattern from showing as stripes.
constexpr auto kRoundTimes =
    std::to_array<double>({1, 5, 15, 60, 300, 900, 1800, kHour, 3 * kHour, 6 * kHour, kDay,
                           7 * kDay, 14 * kDay, 28 * kDay, kYear / 4, kYear / 2, kYear});

// The least of 1, 2, 5, 10, 20 and so on that is not below `number`.
double RoundUp(double number) {
  const double power = std::pow(10, std::floor(std::log10(number)));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * power >= number) return multiple * power;
  }
  return 10 * power;
}

// As coarse as the span of the axis allows.
std::string TimeName(int64_t local_micros, double span) {
  const char* format = span > 600 ? "%H:%M" : "%H:%M:%S";
  if (span > 3 * kDay) format = "%e %b";
  if (span > 120 * kDay) format = "%b %Y";
  return absl::FormatTime(format, absl::FromUnixMicros(local_micros), absl::UTCTimeZone());
}

std::string NumberName(double number, double width) {
  if (number != 0 && width >= 1e3 && width < 1e9) {
    return std::abs(number) >= 1e6 ? absl::StrFormat("%.9gM", number / 1e6)
                                   : absl::StrFormat("%.9gk", number / 1e3);
  }
  return absl::StrFormat("%.9g", number);
}

}  // namespace

Axis::Axis(const Reference& reference, const Frame& synthetic, int column, int bins)
    : feature_(&reference.features[column]),
      column_(column),
      threshold_(reference.privacy_threshold) {
  if (feature_->is_label()) {
    FitLabels(synthetic[column], bins);
  } else {
    FitNumbers(SortedNumbers(reference.real.Head(kMostFittedRows)[column]), bins);
  }
}

void Axis::FitLabels(std::span<const double> synthetic, int bins) {
  shown_labels_ = std::min(feature_->CommonLabels(threshold_), bins - 1);
  const bool has_others =
      (shown_labels_ < std::ssize(feature_->labels) && feature_->labels[shown_labels_].rows > 0) ||
      std::ranges::max(synthetic) >= shown_labels_;
  size_ = shown_labels_ + (has_others ? 1 : 0);
}

void Axis::FitNumbers(std::span<const double> sorted, int bins) {
  const size_t tail = std::max<size_t>(threshold_ - 1, kTailShare * sorted.size());
  if (sorted.size() <= 2 * tail) return;
  double low = sorted[tail];
  double high = sorted[sorted.size() - 1 - tail];
  const auto is_common = [&](double number) {
    return std::ranges::ssize(std::ranges::equal_range(sorted, number)) >= threshold_;
  };
  // A short scale, such as a rating's, keeps all its common values.
  const auto fits = [&](double number) {
    return high - low + 1 < bins && high + 1 > high && low - 1 < low && is_common(number);
  };
  while (fits(low - 1)) --low;
  while (fits(high + 1)) ++high;
  // A range is never so narrow that its bins spell out one row's number.
  const double range = low < high ? high / bins - low / bins : std::abs(low) / bins;
  width_ = std::isnormal(range) ? RoundAmount(range) : 1;
  const bool whole = std::ranges::all_of(sorted, [](double x) { return x == std::round(x); });
  if (whole) width_ = low == high && is_common(low) ? 1 : std::max(width_, 1.0);
  if (!whole || width_ > 1) name_offset_ = 0;
  first_ = std::floor(low / width_ + kEdgeTolerance);
  size_ = static_cast<int>(std::floor(high / width_ + kEdgeTolerance) - first_) + 1;
}

double Axis::RoundAmount(double amount) const {
  if (time_format() == nullptr) return RoundUp(amount);
  const double unit = static_cast<double>(MicrosPerUnit(time_format()->unit())) / kMicrosPerSecond;
  const double seconds = amount * unit;
  if (seconds < 1) return RoundUp(amount);
  const auto* const round = std::ranges::lower_bound(kRoundTimes, seconds);
  return std::round((round == kRoundTimes.end() ? kYear * RoundUp(seconds / kYear) : *round) /
                    unit);
}

const v1::TimeFormat* Axis::time_format() const {
  const bool is_time = feature_->column.has_time_format() && feature_->unit.empty();
  return is_time && !feature_->is_label() ? &feature_->column.time_format() : nullptr;
}

std::vector<int> Axis::Bins(const Frame& frame) const {
  std::vector<int> bins(frame.rows());
  std::ranges::transform(frame[column_], bins.begin(), [&](double value) -> int {
    if (feature_->is_label()) return std::min<int>(value, size_ - 1);
    if (std::isnan(value) || size_ == 0) return -1;
    return std::clamp(std::floor(value / width_ + kEdgeTolerance) - first_, 0.0, size_ - 1.0);
  });
  return bins;
}

std::string Axis::Name(int bin) const {
  if (feature_->is_label()) {
    if (IsOthers(bin)) return "(all others)";
    const std::string_view name = feature_->PublicName(bin, threshold_);
    return std::string(name.empty() ? "(personal)" : name);
  }
  const double number = (first_ + bin) * width_;
  if (!feature_->number_names.empty()) {
    return std::string(feature_->number_names[static_cast<size_t>(number)]);
  }
  if (!feature_->unit.empty()) return NumberName(number, width_);
  if (const v1::TimeFormat* format = time_format()) {
    const int64_t local = LocalTimeOf(InstantOfNumber(number, *format), *format);
    return TimeName(local, size_ * width_ * MicrosPerUnit(format->unit()) / kMicrosPerSecond);
  }
  const v1::NumberFormat& format = feature_->column.number_format();
  return absl::StrCat(format.unit().prefix(),
                      NumberName(number + format.long_integers().origin(), width_),
                      format.unit().suffix());
}

std::vector<int> Axis::NamedBins() const {
  int stride = 1;
  if (!feature_->is_label() && feature_->number_names.empty() && size_ > 0) {
    const double most = time_format() == nullptr ? 5.5 : 4.2;
    stride = static_cast<int>(std::round(RoundAmount(size_ / most * width_) / width_));
  }
  std::vector<int> named;
  for (int bin = 0; bin < size_; ++bin) {
    if (std::fmod(first_ + bin, std::max(stride, 1)) == 0) named.push_back(bin);
  }
  return named;
}

std::vector<double> VisibleShares(std::span<const int> bins, int size, int threshold) {
  std::vector<double> shares(size);
  for (const int bin : bins) {
    if (bin >= 0) ++shares[bin];
  }
  for (double& share : shares) share = share < threshold ? 0 : share / bins.size();
  return shares;
}

}  // namespace tabgen::report
