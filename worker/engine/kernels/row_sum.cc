#include "worker/engine/kernels/row_sum.h"

#include <array>

#include "worker/engine/kernels/octets.h"

namespace tabgen::kernels {

void SumRows(std::span<const WeightedRow> rows, std::span<float> sum) {
  WithOctets([=] {
    for (size_t at = 0; at < sum.size(); at += kSumWidthMultiple) {
      std::array<Octet, kSumWidthMultiple / 8> sums = {};
      for (const auto [row, weight] : rows) {
#pragma GCC unroll 4
        for (size_t i = 0; i < sums.size(); ++i) sums[i] += weight * Load<Octet>(row + at + 8 * i);
      }
#pragma GCC unroll 4
      for (size_t i = 0; i < sums.size(); ++i) Store(sums[i], &sum[at + 8 * i]);
    }
  });
}

}  // namespace tabgen::kernels
