// Statistics of samples of numbers.
#pragma once

#include <limits>
#include <span>
#include <vector>

namespace tabgen::report {

// A missing number, or a statistic that its sample does not define.
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// The values that are not NaN, in rising order.
std::vector<double> SortedNumbers(std::span<const double> values);

// Of the values that are not NaN.
double Mean(std::span<const double> values);

// Centres numbers and scales them to a standard deviation of 1, if they vary at all.
struct Standardizer {
  explicit Standardizer(std::span<const double> values);
  double operator()(double value) const { return (value - mean) / deviation; }

  double mean = 0;
  double deviation = 1;
};

// How far apart two distribution functions are.
struct Gap {
  // The Kolmogorov-Smirnov statistic.
  double widest = 0;
  // The Wasserstein distance.
  double area = 0;
};

// Both samples are sorted, and neither is empty.
Gap GapBetween(std::span<const double> first, std::span<const double> second);

// The share of `sorted` that is below `value`, with equal ones counting half.
double RankShare(std::span<const double> sorted, double value);

// The chance that one of `higher` is above one of `lower`, with ties counting half.
double Auc(std::span<const double> lower, std::span<const double> higher);

// The standard error of such a chance near one half, with `rows` on each side.
double AucNoise(double rows);

// The standard error of the difference between two samples' shares, if both are truly `share`.
double ShareNoise(double share, double first_rows, double second_rows);

}  // namespace tabgen::report
