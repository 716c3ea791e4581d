// The sliced Wasserstein distance between the joint distributions of all columns of numbers: the
// mean of the exact distance along random directions.
#include <cmath>
#include <random>
#include <vector>

#include "core/status_macros.h"
#include "worker/report/metrics/registry.h"

namespace tabgen::report {
namespace {

constexpr int kDirections = 64;
constexpr int64_t kMostRows = 10'000;

struct Axis {
  int column;
  Standardizer standardize;
};

// A missing number counts as the mean.
std::vector<double> Project(const Frame& frame, std::span<const Axis> axes,
                            std::span<const double> direction) {
  std::vector<double> positions(std::min(frame.rows(), kMostRows));
  for (size_t i = 0; i < axes.size(); ++i) {
    const std::span<const double> values = frame[axes[i].column];
    for (size_t row = 0; row < positions.size(); ++row) {
      if (std::isnan(values[row])) continue;
      positions[row] += direction[i] * axes[i].standardize(values[row]);
    }
  }
  return SortedNumbers(positions);
}

absl::StatusOr<double> SlicedDistance(const Reference& reference, std::span<const Axis> axes,
                                      const Frame& real, const Frame& other) {
  std::mt19937_64 random(reference.seed);
  std::normal_distribution<double> normal;
  std::vector<double> direction(axes.size());
  std::vector<double> distances;
  for (int i = 0; i < kDirections; ++i) {
    RETURN_IF_ERROR(reference.tick());
    double length = 0;
    for (double& part : direction) length = std::hypot(length, part = normal(random));
    const std::vector<double> first = Project(real, axes, direction);
    const std::vector<double> second = Project(other, axes, direction);
    // Numbers so large that they overflow leave nothing to compare.
    if (first.empty() || second.empty()) continue;
    distances.push_back(GapBetween(first, second).area / length);
  }
  return Mean(distances);
}

}  // namespace

absl::StatusOr<Scorer> Wasserstein(const Reference& reference) {
  std::vector<Axis> axes;
  for (int i = 0; i < reference.real.columns(); ++i) {
    if (!reference.features[i].is_label()) axes.push_back({i, Standardizer(reference.real[i])});
  }
  if (axes.empty()) return Scorer();
  ASSIGN_OR_RETURN(const double real,
                   SlicedDistance(reference, axes, reference.training, reference.holdout));
  return [&reference, axes, real](const Frame& synthetic, v1::Scorecard& card) -> absl::Status {
    ASSIGN_OR_RETURN(const double distance,
                     SlicedDistance(reference, axes, reference.real, synthetic));
    AddFigure({.key = "wasserstein",
               .label = "Wasserstein distance",
               .aspect = v1::ASPECT_FIDELITY,
               .value = distance,
               .real = real},
              card);
    return absl::OkStatus();
  };
}

}  // namespace tabgen::report
