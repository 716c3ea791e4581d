#include "worker/report/statistics.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tabgen::report {
namespace {

template <typename Term>
double MeanOf(std::span<const double> values, Term term) {
  double sum = 0;
  int64_t count = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    sum += term(value);
    ++count;
  }
  return count == 0 ? kNaN : sum / count;
}

}  // namespace

std::vector<double> SortedNumbers(std::span<const double> values) {
  std::vector<double> numbers(values.begin(), values.end());
  std::erase_if(numbers, [](double value) { return std::isnan(value); });
  std::ranges::sort(numbers);
  return numbers;
}

double Mean(std::span<const double> values) {
  return MeanOf(values, [](double value) { return value; });
}

Standardizer::Standardizer(std::span<const double> values) {
  const double centre = Mean(values);
  if (!std::isfinite(centre)) return;
  mean = centre;
  const double spread = std::sqrt(MeanOf(values, [&](double x) { return std::pow(x - mean, 2); }));
  // Rounding errors in the mean give a constant a small spread too.
  if (spread > 1e-13 * std::abs(mean)) deviation = spread;
}

Gap GapBetween(std::span<const double> first, std::span<const double> second) {
  Gap gap;
  double height = 0;
  double previous = std::min(first.front(), second.front());
  for (size_t i = 0, j = 0; i < first.size() || j < second.size();) {
    const bool first_is_next = j == second.size() || (i < first.size() && first[i] < second[j]);
    const double value = first_is_next ? first[i] : second[j];
    gap.area += height * (value - previous);
    previous = value;
    while (i < first.size() && first[i] == value) ++i;
    while (j < second.size() && second[j] == value) ++j;
    height =
        std::abs(static_cast<double>(i) / first.size() - static_cast<double>(j) / second.size());
    gap.widest = std::max(gap.widest, height);
  }
  return gap;
}

double RankShare(std::span<const double> sorted, double value) {
  const auto equal = std::ranges::equal_range(sorted, value);
  return ((equal.begin() - sorted.begin()) + 0.5 * equal.size()) / sorted.size();
}

double Auc(std::span<const double> lower, std::span<const double> higher) {
  const std::vector<double> sorted = SortedNumbers(lower);
  return MeanOf(higher, [&](double value) { return RankShare(sorted, value); });
}

double AucNoise(double rows) { return 1 / std::sqrt(6 * rows); }

double ShareNoise(double share, double first_rows, double second_rows) {
  return std::sqrt(share * (1 - share) * (1 / first_rows + 1 / second_rows));
}

}  // namespace tabgen::report
