// The sum of a few scattered rows, such as a node's embeddings.
#pragma once

#include <cstdint>
#include <span>

namespace tabgen::kernels {

// Widths must be multiples of this.
inline constexpr int64_t kSumWidthMultiple = 32;

struct WeightedRow {
  const float* row = nullptr;
  float weight = 1;
};

// Needs HasShortProducts().
void SumRows(std::span<const WeightedRow> rows, std::span<float> sum);

}  // namespace tabgen::kernels
