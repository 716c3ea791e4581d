// fp32 matrix products with a narrow right side, as the heads have. For these a BLAS spends its
// time on set-up, and MKL leaves out AVX-512 on other makers' processors.
#pragma once

#include <cstdint>

namespace tabgen::kernels {

struct MatrixView {
  const float* data = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t row_stride = 0;
  int64_t column_stride = 0;
};

// Whether the processor has the registers that make AddProduct fast. It is right anywhere.
bool SmallProductIsFast();

// Adds a b to `output`, which is contiguous.
void AddProduct(const MatrixView& a, const MatrixView& b, float* output);

}  // namespace tabgen::kernels
