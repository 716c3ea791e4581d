#include "worker/sample/pick_draft.h"

#include <algorithm>
#include <cmath>

namespace tabgen {
namespace {

// Adds what each draft's cell is expected to cost: its chance of being the wrong label, or its
// squared error, which is 1/2 for a number one standard deviation from the mean.
void AddLosses(std::span<const Draft> drafts, std::span<const double> weights, int32_t column,
               std::span<double> losses) {
  const auto cell = [&](size_t i) { return drafts[i].record.cells[column]; };
  const auto number_mean = [&](auto of_number) {
    double sum = 0;
    double share = 0;
    for (size_t i = 0; i < drafts.size(); ++i) {
      if (std::isnan(cell(i).number)) continue;
      sum += weights[i] * of_number(cell(i).number);
      share += weights[i];
    }
    return share > 0 ? sum / share : 0;
  };
  const double mean = number_mean([](double number) { return number; });
  const auto square = [&](double number) { return (number - mean) * (number - mean); };
  const double variance = number_mean(square);
  for (size_t i = 0; i < drafts.size(); ++i) {
    const bool is_number = !std::isnan(cell(i).number);
    if (is_number && variance > 0) losses[i] += square(cell(i).number) / variance / 2;
    for (size_t other = 0; other < drafts.size(); ++other) {
      const bool differs =
          is_number ? std::isnan(cell(other).number) : cell(other).piece != cell(i).piece;
      if (differs) losses[i] += weights[other];
    }
  }
}

}  // namespace

std::vector<double> WeightsOf(std::span<const Draft> drafts) {
  const auto log_weight = [](const Draft& draft) { return draft.mark.log_weight; };
  const double heaviest = log_weight(*std::ranges::max_element(drafts, {}, log_weight));
  std::vector<double> weights(drafts.size());
  if (heaviest == Draft::kDropped) return weights;
  double total = 0;
  for (size_t i = 0; i < drafts.size(); ++i) {
    total += weights[i] = std::exp(log_weight(drafts[i]) - heaviest);
  }
  for (double& weight : weights) weight /= total;
  return weights;
}

size_t PickByLot(std::span<const double> weights, double u) {
  size_t pick = 0;
  for (size_t i = 0; i < weights.size() && u >= 0; ++i) {
    if (weights[i] > 0) pick = i;
    u -= weights[i];
  }
  return pick;
}

size_t PickLeastWrong(std::span<const Draft> drafts, std::span<const double> weights,
                      std::span<const int32_t> columns) {
  // Below this share of the heaviest draft's weight, a draft may have broken the evidence.
  constexpr double kPlausible = 1e-4;
  std::vector<double> losses(drafts.size());
  for (const int32_t column : columns) AddLosses(drafts, weights, column, losses);
  const double heaviest = std::ranges::max(weights);
  for (size_t i = 0; i < drafts.size(); ++i) {
    if (weights[i] < kPlausible * heaviest) losses[i] = INFINITY;
  }
  return std::ranges::min_element(losses) - losses.begin();
}

}  // namespace tabgen
