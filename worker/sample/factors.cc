#include "worker/sample/factors.h"

#include <algorithm>

namespace tabgen {
namespace {

constexpr int kRounds = 6;
constexpr float kPriorRows = 2;

}  // namespace

// Iterative proportional fitting.
std::vector<float> FitFactors(std::span<const float> chances, std::span<const float> weights,
                              std::span<const float> wanted) {
  const size_t symbols = wanted.size();
  std::vector<float> factors(symbols, 1);
  std::vector<float> expected(symbols);
  for (int round = 0; round < kRounds; ++round) {
    std::ranges::fill(expected, 0);
    for (size_t row = 0; row < weights.size(); ++row) {
      if (weights[row] == 0) continue;
      const float* chance = &chances[row * symbols];
      float total = 0;
#pragma omp simd reduction(+ : total)
      for (size_t i = 0; i < symbols; ++i) total += chance[i] * factors[i];
      const float scale = weights[row] / total;
      for (size_t i = 0; i < symbols; ++i) expected[i] += chance[i] * scale;
    }
    for (size_t i = 0; i < symbols; ++i) {
      factors[i] = (wanted[i] + kPriorRows) / (expected[i] + kPriorRows);
    }
  }
  return factors;
}

}  // namespace tabgen
