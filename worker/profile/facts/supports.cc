// Coordinates are told from other pairs of numbers on a grid of their quantiles: together they
// determine a category that neither does alone, or they cluster far more than their correlation
// explains.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

#include "worker/profile/facts/searches.h"

namespace tabgen {
namespace {

constexpr int64_t kTrialRows = 16384;
constexpr int64_t kLeastRows = 400;
constexpr size_t kLeastValues = 100;
constexpr double kRowsPerSquare = 16;
constexpr int64_t kLeastRowsPerLabel = 40;
// Of the category's entropy, and of what the better coordinate alone leaves of it.
constexpr double kMostEntropyLeft = 0.3;
constexpr double kMostLeftOfOneAlone = 0.6;
// Mutual information beyond a correlation's, in nats.
constexpr double kLeastClustering = 0.35;
constexpr double kMostRankCorrelation = 0.95;

// A class for each trial row.
using Classes = std::vector<int64_t>;

struct Axis {
  const ColumnView* column = nullptr;
  Classes bins;
};

// Bins of equal numbers of rows. Cells that are no numbers have the bin `count`.
Classes QuantileBins(const ColumnView& column, std::span<const int64_t> rows, int64_t count) {
  std::vector<int64_t> bin_of(column.counts().size(), count);
  int64_t total = 0;
  for (const int32_t code : column.number_codes()) total += column.counts()[code];
  for (int64_t below = 0; const int32_t code : column.number_codes()) {
    bin_of[code] = (below + column.counts()[code] / 2) * count / total;
    below += column.counts()[code];
  }
  Classes bins;
  for (const int64_t row : rows) bins.push_back(bin_of[column.code(row)]);
  return bins;
}

Classes Joint(Classes a, const Classes& b) {
  const int64_t size = std::ranges::max(b) + 1;
  for (size_t i = 0; i < a.size(); ++i) a[i] = a[i] * size + b[i];
  return a;
}

double Entropy(const Classes& classes) {
  std::vector<int32_t> counts(std::ranges::max(classes) + 1);
  for (const int64_t value : classes) ++counts[value];
  const auto total = static_cast<double>(classes.size());
  double entropy = 0;
  for (const int32_t count : counts) entropy += count > 0 ? count * std::log(total / count) : 0;
  return entropy / total;
}

double EntropyGiven(const Classes& classes, const Classes& given) {
  return Entropy(Joint(given, classes)) - Entropy(given);
}

// How much more the axes say of each other than normal variables with their rank correlation would.
double Clustering(const Classes& x, const Classes& y) {
  const auto covariance = [](const Classes& a, const Classes& b) {
    const auto rows = static_cast<double>(a.size());
    const auto mean = [&](const Classes& c) {
      return static_cast<double>(std::reduce(c.begin(), c.end())) / rows;
    };
    return static_cast<double>(std::transform_reduce(a.begin(), a.end(), b.begin(), int64_t{0})) /
               rows -
           mean(a) * mean(b);
  };
  const double rank_correlation = covariance(x, y) / std::sqrt(covariance(x, x) * covariance(y, y));
  // The grid is too coarse for a cloud as thin as a line, and the model has no trouble with one.
  if (std::abs(rank_correlation) > kMostRankCorrelation) return 0;
  const double correlation = 2 * std::sin(std::numbers::pi / 6 * rank_correlation);
  return Entropy(y) - EntropyGiven(y, x) + std::log(1 - correlation * correlation) / 2;
}

// The trial rows in which both axes are numbers. None if one is often missing without the other,
// as no coordinate is.
std::vector<size_t> RowsWithPoints(const Axis& x, const Axis& y, int64_t no_number) {
  std::vector<size_t> rows;
  size_t halves = 0;
  for (size_t i = 0; i < x.bins.size(); ++i) {
    if (x.bins[i] != no_number && y.bins[i] != no_number) rows.push_back(i);
    halves += (x.bins[i] == no_number) != (y.bins[i] == no_number);
  }
  if (100 * halves > rows.size()) rows.clear();
  return rows;
}

Classes Select(const Axis& axis, std::span<const size_t> rows) {
  Classes classes;
  classes.reserve(rows.size());
  for (const size_t row : rows) classes.push_back(axis.bins[row]);
  return classes;
}

// The category that the two axes determine in `rows` and that says most, or null.
const ColumnView* DeterminedLabel(const Classes& x, const Classes& y, std::span<const Axis> labels,
                                  std::span<const size_t> rows) {
  const Classes squares = Joint(x, y);
  const ColumnView* best = nullptr;
  double best_entropy = 0;
  for (const Axis& axis : labels) {
    const Classes label = Select(axis, rows);
    const double entropy = Entropy(label);
    const double left = EntropyGiven(label, squares);
    if (entropy > best_entropy && left < kMostEntropyLeft * entropy &&
        left < kMostLeftOfOneAlone * std::min(EntropyGiven(label, x), EntropyGiven(label, y))) {
      best = axis.column;
      best_entropy = entropy;
    }
  }
  return best;
}

// The fact about two axes, if they are coordinates.
std::optional<v1::Fact> SupportOf(const Axis& x_axis, const Axis& y_axis,
                                  std::span<const Axis> labels, int64_t bins) {
  const std::vector<size_t> rows = RowsWithPoints(x_axis, y_axis, bins);
  if (2 * rows.size() < x_axis.bins.size()) return std::nullopt;
  const Classes x = Select(x_axis, rows);
  const Classes y = Select(y_axis, rows);
  // A column with a heap of zeros is no coordinate.
  if (std::min(Entropy(x), Entropy(y)) < std::log(0.9 * static_cast<double>(bins)))
    return std::nullopt;
  const ColumnView* label = DeterminedLabel(x, y, labels, rows);
  if (label == nullptr && Clustering(x, y) < kLeastClustering) return std::nullopt;

  std::vector<const ColumnView*> columns = {x_axis.column, y_axis.column};
  std::string name = absl::StrCat("region of ", columns[0]->name(), ", ", columns[1]->name());
  if (label != nullptr) {
    columns.insert(columns.begin(), label);
    absl::StrAppend(&name, " by ", label->name());
  }
  v1::Fact fact = NewFact(name, columns);
  fact.mutable_support();
  return fact;
}

}  // namespace

std::vector<v1::Fact> FindSupports(Columns columns, WorkMeter& meter, int64_t limit) {
  const std::vector<int64_t> rows = SpreadRows(columns.front()->rows(), kTrialRows);
  if (std::ssize(rows) < kLeastRows) return {};
  const int64_t bins = std::llround(std::sqrt(static_cast<double>(rows.size()) / kRowsPerSquare));
  std::vector<Axis> axes;
  std::vector<Axis> labels;
  for (const ColumnView* column : columns) {
    if (column->number_codes().size() >= kLeastValues) {
      axes.emplace_back(column, QuantileBins(*column, rows, bins));
    } else if (std::ssize(column->counts()) * kLeastRowsPerLabel <= std::ssize(rows)) {
      Axis& label = labels.emplace_back(column);
      for (const int64_t row : rows) label.bins.push_back(column->code(row));
    }
  }

  std::vector<v1::Fact> facts;
  std::vector<bool> taken(axes.size());
  // Neighbours in the file first, which is where a budget is best spent.
  for (size_t distance = 1; distance < axes.size(); ++distance) {
    for (size_t i = 0; i + distance < axes.size() && !meter.Reached(limit); ++i) {
      if (taken[i] || taken[i + distance]) continue;
      meter.Spend(4 * std::ssize(rows) * (1 + std::ssize(labels)));
      if (auto fact = SupportOf(axes[i], axes[i + distance], labels, bins)) {
        taken[i] = taken[i + distance] = true;
        facts.push_back(*std::move(fact));
      }
    }
  }
  return facts;
}

}  // namespace tabgen
