#include "worker/engine/kernels/small_product.h"

#include <algorithm>
#include <array>
#include <vector>

#include "worker/engine/kernels/lanes.h"

namespace tabgen::kernels {
namespace {

// Multiplies `a` with the columns of `b` from `first` on that fit kVectors vectors.
template <typename Lanes, int64_t kVectors>
void AddPanel(const MatrixView& a, const MatrixView& b, int64_t first, float* panel,
              float* output) {
  // As many sums as the registers hold: AVX-512 has 32, and the others 16.
  constexpr int64_t kTileRows = kLanes<Lanes> == kMostLanes ? 8 : 6;
  constexpr int64_t kWidth = kVectors * kLanes<Lanes>;
  const int64_t width = std::min(kWidth, b.columns - first);
  for (int64_t k = 0; k < b.rows; ++k) {
    const float* source = b.data + k * b.row_stride + first * b.column_stride;
    if (width == kWidth && b.column_stride == 1) {
      std::copy_n(source, kWidth, panel + k * kWidth);
      continue;
    }
    std::fill_n(panel + k * kWidth, kWidth, 0);
    for (int64_t j = 0; j < width; ++j) panel[k * kWidth + j] = source[j * b.column_stride];
  }

  for (int64_t row = 0; row < a.rows; row += kTileRows) {
    // A tile that overhangs the matrix repeats its last row.
    std::array<const float*, kTileRows> left;
    for (int64_t i = 0; i < kTileRows; ++i)
      left[i] = a.data + std::min(row + i, a.rows - 1) * a.row_stride;
    std::array<std::array<Lanes, kVectors>, kTileRows> sums = {};
    for (int64_t k = 0; k < b.rows; ++k) {
#pragma GCC unroll 8
      for (int64_t i = 0; i < kTileRows; ++i) {
#pragma GCC unroll 2
        for (int64_t v = 0; v < kVectors; ++v) {
          sums[i][v] +=
              left[i][k * a.column_stride] * Load<Lanes>(panel + k * kWidth + v * kLanes<Lanes>);
        }
      }
    }
    std::array<float, kTileRows * kWidth> tile;
#pragma GCC unroll 16
    for (int64_t i = 0; i < kTileRows * kVectors; ++i)
      Store(sums[i / kVectors][i % kVectors], &tile[i * kLanes<Lanes>]);
    for (int64_t i = 0; i < std::min(kTileRows, a.rows - row); ++i) {
      float* target = output + (row + i) * b.columns + first;
      int64_t j = 0;
      for (; j + kLanes<Lanes> <= width; j += kLanes<Lanes>)
        Store(Load<Lanes>(target + j) + Load<Lanes>(&tile[i * kWidth + j]), target + j);
      for (; j < width; ++j) target[j] += tile[i * kWidth + j];
    }
  }
}

}  // namespace

bool SmallProductIsFast() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

void AddProduct(const MatrixView& a, const MatrixView& b, float* output) {
  thread_local std::vector<float> panel;
  panel.resize(std::max<size_t>(panel.size(), b.rows * 2 * kMostLanes));
  WithLanes([&]<typename Lanes>(Lanes /*lanes*/) {
    for (int64_t first = 0; first < b.columns; first += 2 * kLanes<Lanes>) {
      if (b.columns - first > kLanes<Lanes>) {
        AddPanel<Lanes, 2>(a, b, first, panel.data(), output);
      } else {
        AddPanel<Lanes, 1>(a, b, first, panel.data(), output);
      }
    }
  });
}

}  // namespace tabgen::kernels
