// Trend: how well the relation between each two columns is matched.
#include "worker/report/metrics/trend.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "core/status_macros.h"
#include "worker/report/metrics/registry.h"

namespace tabgen::report {
namespace {

constexpr Limits kLimits = {.good = 0.015, .fair = 0.05};
constexpr int kBins = 10;
// Pairs of columns times rows.
constexpr int64_t kMostPairedCells = 600'000'000;
constexpr int64_t kFewestRows = 500;
// All the pairs of 100 columns.
constexpr size_t kMostListed = 5000;

// One column of one table, ready to be paired with any other.
struct Side {
  // A label's value or a number's bin, and how many there can be.
  std::vector<int32_t> groups;
  int64_t group_count = 0;
  // For numbers: standard scores, and 1 for each. Both are 0 where the number is missing.
  std::vector<double> scores;
  std::vector<double> present;
};

// Bins that span `range`. The greatest number shares one more bin with the missing ones, which is a
// quirk of the field's definition that is kept so that figures can be compared.
std::vector<int32_t> Bin(std::span<const double> values, std::span<const double> range) {
  double low = kNaN;
  double high = kNaN;
  for (const double value : range) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  if (low == high) {
    low -= 0.5;
    high += 0.5;
  }
  std::array<double, kBins> ends;
  for (int i = 0; i < kBins; ++i) ends[i] = (i + 1) * ((high - low) / kBins) + low;
  ends.back() = high;
  std::vector<int32_t> bins(values.size());
  std::ranges::transform(values, bins.begin(), [&](double value) {
    return std::ranges::count_if(ends, [&](double end) { return !(value < end); });
  });
  return bins;
}

int64_t PairedRows(const Frame& frame) {
  const int64_t pairs = int64_t{frame.columns()} * (frame.columns() - 1) / 2;
  return std::min(frame.rows(), std::max(kFewestRows, kMostPairedCells / pairs));
}

std::vector<Side> MakeSides(const Reference& reference, const Frame& frame, const Frame& ranges) {
  const int64_t rows = PairedRows(frame);
  std::vector<Side> sides(frame.columns());
  for (int i = 0; i < frame.columns(); ++i) {
    Side& side = sides[i];
    const std::span<const double> values = frame[i].first(rows);
    if (reference.features[i].is_label()) {
      side = {{values.begin(), values.end()}, reference.features[i].label_values()};
      continue;
    }
    side = {Bin(values, ranges[i]), kBins + 1};
    const Standardizer standardize(values);
    for (const double value : values) {
      side.scores.push_back(std::isnan(value) ? 0 : standardize(value));
      side.present.push_back(std::isnan(value) ? 0 : 1);
    }
  }
  return sides;
}

// Pearson's, over the rows that have both numbers. NaN if either is constant there.
double Correlation(const Side& first, const Side& second) {
  double n = 0;
  double x = 0;
  double y = 0;
  double xx = 0;
  double yy = 0;
  double xy = 0;
  const size_t rows = first.scores.size();
#pragma omp simd reduction(+ : n, x, y, xx, yy, xy)
  for (size_t row = 0; row < rows; ++row) {
    const double a = first.scores[row] * second.present[row];
    const double b = second.scores[row] * first.present[row];
    n += first.present[row] * second.present[row];
    x += a;
    y += b;
    xx += a * a;
    yy += b * b;
    xy += a * b;
  }
  const double x_spread = xx - x * x / n;
  const double y_spread = yy - y * y / n;
  if (x_spread <= 1e-9 * xx || y_spread <= 1e-9 * yy) return kNaN;
  return (xy - x * y / n) / std::sqrt(x_spread * y_spread);
}

// The share that two tables' joint distributions of columns `i` and `j` have in common, which is
// one minus their total variation. `mass` maps each pair of groups to 0.
template <typename Map>
double Overlap(std::span<const Side> real, std::span<const Side> other, int i, int j, Map mass) {
  const int64_t real_rows = std::ssize(real[i].groups);
  const int64_t other_rows = std::ssize(other[i].groups);
  const int64_t width = real[j].group_count;
  for (int64_t row = 0; row < real_rows; ++row) {
    mass[real[i].groups[row] * width + real[j].groups[row]] += other_rows;
  }
  int64_t shared = 0;
  for (int64_t row = 0; row < other_rows; ++row) {
    int64_t& left = mass[other[i].groups[row] * width + other[j].groups[row]];
    const int64_t taken = std::min(left, real_rows);
    left -= taken;
    shared += taken;
  }
  return static_cast<double>(shared) / (real_rows * other_rows);
}

double ComparePair(std::span<const Side> real, std::span<const Side> other, int i, int j) {
  if (!real[i].scores.empty() && !real[j].scores.empty()) {
    return 1 - std::abs(Correlation(real[i], real[j]) - Correlation(other[i], other[j])) / 2;
  }
  const int64_t cells = real[i].group_count * real[j].group_count;
  return cells <= 16 * std::ssize(real[i].groups)
             ? Overlap(real, other, i, j, std::vector<int64_t>(cells))
             : Overlap(real, other, i, j, absl::flat_hash_map<int64_t, int64_t>());
}

// The score of columns i < j is at i * columns + j. All else is NaN. `other` is binned over the
// ranges of `ranges`, which by the field's definition are its own.
absl::StatusOr<std::vector<double>> Compare(const Reference& reference, const Frame& real,
                                            const Frame& other, const Frame& ranges) {
  const std::vector<Side> real_sides = MakeSides(reference, real, real);
  const std::vector<Side> other_sides = MakeSides(reference, other, ranges);
  const int columns = real.columns();
  std::vector<double> scores(columns * columns, kNaN);
  for (int i = 0; i < columns; ++i) {
    RETURN_IF_ERROR(reference.tick());
    for (int j = i + 1; j < columns; ++j) {
      scores[i * columns + j] = ComparePair(real_sides, other_sides, i, j);
    }
  }
  return scores;
}

// `real` has the scores of held-out rows, or none.
std::vector<v1::PairScore> ListWeakest(const Reference& reference, std::span<const double> scores,
                                       std::span<const double> real = {}) {
  std::vector<size_t> pairs;
  for (size_t pair = 0; pair < scores.size(); ++pair) {
    if (std::isfinite(scores[pair])) pairs.push_back(pair);
  }
  std::ranges::stable_sort(pairs, {}, [&](size_t pair) { return scores[pair]; });
  pairs.resize(std::min(pairs.size(), kMostListed));
  std::vector<v1::PairScore> list;
  for (const size_t pair : pairs) {
    v1::PairScore& listed = list.emplace_back();
    listed.set_first(reference.features[pair / reference.real.columns()].name);
    listed.set_second(reference.features[pair % reference.real.columns()].name);
    listed.set_trend(scores[pair]);
    if (!real.empty() && std::isfinite(real[pair])) listed.set_trend_real(real[pair]);
  }
  return list;
}

}  // namespace

absl::StatusOr<std::vector<v1::PairScore>> FindWeakestPairs(const Reference& reference,
                                                            const Frame& synthetic) {
  ASSIGN_OR_RETURN(const std::vector<double> scores,
                   Compare(reference, reference.real, synthetic, reference.real));
  return ListWeakest(reference, scores);
}

absl::StatusOr<Scorer> Trend(const Reference& reference) {
  if (reference.real.columns() < 2) return Scorer();
  ASSIGN_OR_RETURN(const std::vector<double> real,
                   Compare(reference, reference.training, reference.holdout, reference.holdout));
  return [&reference, real](const Frame& synthetic, v1::Scorecard& card) -> absl::Status {
    ASSIGN_OR_RETURN(const std::vector<double> scores,
                     Compare(reference, reference.real, synthetic, synthetic));
    for (const v1::PairScore& pair : ListWeakest(reference, scores, real)) *card.add_pairs() = pair;
    const double error = 1 - Mean(scores);
    const double real_error = 1 - Mean(real);
    // Much of this error comes from where a sample's extremes put its bins, and more rows do not
    // lessen that.
    const double expected =
        std::max(real_error, ExpectedError(reference, real_error, synthetic.rows()));
    const double noise = ShareNoise(0.5, PairedRows(synthetic), PairedRows(reference.real)) / 2;
    AddFigure({.key = "trend",
               .label = "Pair trends",
               .aspect = v1::ASPECT_FIDELITY,
               .value = 1 - error,
               .real = 1 - real_error,
               .grade = Judge(error - expected, noise, kLimits),
               .loss = error},
              card);
    return absl::OkStatus();
  };
}

}  // namespace tabgen::report
