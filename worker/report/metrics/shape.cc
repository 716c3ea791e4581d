// Shape: how well each column's own distribution is matched.
#include <algorithm>
#include <cmath>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

#include "core/quoted.h"
#include "core/status_macros.h"
#include "worker/report/metrics/registry.h"

namespace tabgen::report {
namespace {

constexpr Limits kShapeLimits = {.good = 0.015, .fair = 0.06};
// One ruined column is lost in the mean of many.
constexpr Limits kColumnLimits = {.good = 0.06, .fair = 0.3};
constexpr Limits kMissingLimits = {.good = 0.02, .fair = 0.1};

// The labels from `last` on count as one.
double LabelVariation(std::span<const double> real, std::span<const double> other, size_t last) {
  std::vector<double> surplus(last + 1);
  for (const double label : real) surplus[std::min<size_t>(label, last)] += 1.0 / real.size();
  for (const double label : other) surplus[std::min<size_t>(label, last)] -= 1.0 / other.size();
  double variation = 0;
  for (const double share : surplus) variation += std::abs(share) / 2;
  return std::min(variation, 1.0);
}

double MissingShare(const Feature& feature, std::span<const double> values) {
  const auto is_missing = [&](double value) { return feature.IsMissing(value); };
  return static_cast<double>(std::ranges::count_if(values, is_missing)) / values.size();
}

v1::ColumnScore CompareColumn(const Feature& feature, std::span<const double> real,
                              std::span<const double> other) {
  v1::ColumnScore score;
  score.set_column(feature.name);
  score.set_missing_gap(MissingShare(feature, other) - MissingShare(feature, real));
  if (feature.is_label()) {
    score.set_shape(1 - LabelVariation(real, other, feature.labels.size()));
    return score;
  }
  const std::vector<double> real_numbers = SortedNumbers(real);
  const std::vector<double> other_numbers = SortedNumbers(other);
  if (real_numbers.empty() || other_numbers.empty()) {
    score.set_shape(real_numbers.empty() == other_numbers.empty() ? 1 : 0);
    return score;
  }
  const Gap gap = GapBetween(real_numbers, other_numbers);
  score.set_shape(1 - gap.widest);
  const double distance = gap.area / Standardizer(real_numbers).deviation;
  if (std::isfinite(distance)) score.set_wasserstein(distance);
  return score;
}

struct Shapes {
  std::vector<v1::ColumnScore> columns;
  // What grades go by: one minus each shape, but with rare labels as one, since they are secret.
  std::vector<double> errors;
  // Of the main features alone, as is the gap.
  double mean = 0;
  double mean_error = 0;
  // The widest gap in a column of numbers. A missing label is a label, and counts in its shape.
  double missing_gap = 0;
};

absl::StatusOr<Shapes> Compare(const Reference& reference, const Frame& real, const Frame& other) {
  Shapes shapes;
  for (int i = 0; i < reference.features.size(); ++i) {
    RETURN_IF_ERROR(reference.tick());
    const Feature& feature = reference.features[i];
    const auto& score = shapes.columns.emplace_back(CompareColumn(feature, real[i], other[i]));
    const int common = feature.CommonLabels(reference.privacy_threshold);
    shapes.errors.push_back(feature.is_label() ? LabelVariation(real[i], other[i], common)
                                               : 1 - score.shape());
    if (i >= real.columns()) continue;
    shapes.mean_error += shapes.errors.back() / real.columns();
    shapes.mean += score.shape();
    if (feature.is_label()) continue;
    shapes.missing_gap = std::max(shapes.missing_gap, std::abs(score.missing_gap()));
  }
  shapes.mean /= real.columns();
  return shapes;
}

}  // namespace

absl::StatusOr<Scorer> Shape(const Reference& reference) {
  ASSIGN_OR_RETURN(const Shapes real, Compare(reference, reference.training, reference.holdout));
  return [&reference, real](const Frame& synthetic, v1::Scorecard& card) -> absl::Status {
    ASSIGN_OR_RETURN(Shapes shapes, Compare(reference, reference.real, synthetic));
    const auto excess = [&](double error, double holdout_error) {
      return error - ExpectedError(reference, holdout_error, synthetic.rows());
    };
    for (size_t i = 0; i < shapes.columns.size(); ++i) {
      shapes.columns[i].set_shape_real(real.columns[i].shape());
      *card.add_columns() = shapes.columns[i];
    }
    const double noise = ShareNoise(0.5, synthetic.rows(), reference.real.rows());
    const auto standing = [&](size_t i) {
      return std::pair(Judge(excess(shapes.errors[i], real.errors[i]), noise, kColumnLimits),
                       shapes.errors[i]);
    };
    const size_t worst =
        std::ranges::max(std::views::iota(size_t{0}, real.errors.size()), {}, standing);
    const v1::Grade worst_grade = standing(worst).first;
    const std::string culprit = absl::StrCat("It is ", Quoted(shapes.columns[worst].column()), ".");
    AddFigure({.key = "shape",
               .label = "Column shapes",
               .aspect = v1::ASPECT_FIDELITY,
               .value = shapes.mean,
               .real = real.mean,
               .grade = Judge(excess(shapes.mean_error, real.mean_error), noise / 2, kShapeLimits),
               .loss = 1 - shapes.mean},
              card);
    AddFigure({.key = "worst_shape",
               .label = "Weakest column",
               .aspect = v1::ASPECT_FIDELITY,
               .value = 1 - shapes.errors[worst],
               .real = 1 - real.errors[worst],
               .grade = worst_grade,
               .caveat = worst_grade > v1::GRADE_GOOD ? std::string_view(culprit) : ""},
              card);
    AddFigure({.key = "missing_gap",
               .label = "Gap in missing numbers",
               .aspect = v1::ASPECT_FIDELITY,
               .value = shapes.missing_gap,
               .real = real.missing_gap,
               .grade = Judge(excess(shapes.missing_gap, real.missing_gap), noise, kMissingLimits)},
              card);
    return absl::OkStatus();
  };
}

}  // namespace tabgen::report
