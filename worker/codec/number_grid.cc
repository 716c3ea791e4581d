#include "worker/codec/number_grid.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tabgen {

int64_t CountRows(std::span<const SeenNumber> numbers) {
  int64_t rows = 0;
  for (const SeenNumber& seen : numbers) rows += seen.count;
  return rows;
}

double UnitOf(std::span<const SeenNumber> run) {
  const double magnitude = std::max(std::abs(run.front().number), std::abs(run.back().number));
  if (magnitude < 1e-290) return 1;
  constexpr double kTolerance = 4 * std::numeric_limits<double>::epsilon();
  for (double exponent = std::floor(std::log10(magnitude));; --exponent) {
    const double step = std::pow(10, exponent);
    if (std::ranges::all_of(run, [&](const SeenNumber& seen) {
          return std::abs(std::remainder(seen.number, step)) <= kTolerance * magnitude;
        })) {
      return step;
    }
  }
}

Grid::Grid(std::span<const SeenNumber> numbers) : unit(UnitOf(numbers)) {
  for (const SeenNumber& seen : numbers) {
    multiple = std::gcd(multiple, std::llround(seen.number / unit));
  }
}

double Grid::StepFor(double round_unit) const {
  const double ratio = round_unit / unit;
  if (multiple <= 1 || ratio < 0.5 || ratio > 1e15) return round_unit;
  const int64_t rest = multiple / std::gcd(multiple, std::llround(ratio));
  return round_unit * static_cast<double>(rest);
}

}  // namespace tabgen
