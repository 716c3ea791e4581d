#include "worker/sample/column_trial.h"

#include <algorithm>
#include <cmath>

#include "worker/sample/factors.h"

namespace tabgen {
namespace {

// Neighbouring numbers share a tilt, and so do the rarest labels.
constexpr int32_t kNumberGroups = 16;
constexpr int32_t kLabelGroups = 112;

}  // namespace

ColumnTrial::ColumnTrial(const ColumnCodec& codec) {
  int32_t numbers = 0;
  while (numbers < codec.symbol_count() && codec.symbol_edges()[numbers] < codec.labels().begin) {
    ++numbers;
  }
  const int32_t number_groups = std::min(numbers, kNumberGroups);
  for (int32_t symbol = 0; symbol < codec.symbol_count(); ++symbol) {
    group_of_.push_back(symbol < numbers
                            ? symbol * number_groups / numbers
                            : number_groups + std::min(symbol - numbers, kLabelGroups - 1));
  }
}

void ColumnTrial::SetChances(int64_t draft, const CellDistribution& distribution) {
  chances_.resize(std::max<size_t>(chances_.size(), (draft + 1) * groups()));
  const std::span<float> row = std::span(chances_).subspan(draft * groups(), groups());
  std::ranges::fill(row, 0);
  const float total = distribution.Total();
  for (int32_t symbol = distribution.first_symbol(); const float weight : distribution.weights()) {
    row[group_of_[symbol++]] += weight / total;
  }
}

void ColumnTrial::SetDrawn(int64_t draft, int32_t symbol) {
  drawn_.resize(std::max<size_t>(drawn_.size(), draft + 1));
  drawn_[draft] = group_of_[symbol];
}

void ColumnTrial::Correct(std::span<const float> weights, std::vector<float>& tilt) const {
  if (chances_.empty()) return;
  std::vector<float> wanted(groups());
  std::vector<float> expected(groups());
  for (size_t draft = 0; draft < weights.size(); ++draft) {
    if (weights[draft] == 0) continue;
    wanted[drawn_[draft]] += weights[draft];
    for (size_t i = 0; i < groups(); ++i) {
      expected[i] += weights[draft] * chances_[draft * groups() + i];
    }
  }
  double chi_square = 0;
  double freedom = 0;
  for (size_t i = 0; i < groups(); ++i) {
    chi_square += std::pow(wanted[i] - expected[i], 2) / (expected[i] + 1);
    freedom += expected[i] / (expected[i] + 1);
  }
  if (chi_square < freedom + 2 * std::sqrt(2 * freedom)) return;
  const std::vector<float> factors = FitFactors(chances_, weights, wanted);
  tilt.resize(group_of_.size(), 1);
  for (size_t symbol = 0; symbol < tilt.size(); ++symbol) {
    tilt[symbol] *= factors[group_of_[symbol]];
  }
}

}  // namespace tabgen
