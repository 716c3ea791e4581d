// Layer normalisation of short rows, on which libtorch's spends its time setting each row up.
#pragma once

#include <cstdint>

namespace tabgen::kernels {

// Widths must be multiples of this.
inline constexpr int64_t kNormWidthMultiple = 16;

// The input, the output and their gradients are contiguous, and hold bf16 or fp32 numbers.
struct LayerNorm {
  bool bf16 = false;
  // Whether a row's mean is subtracted. An RMS norm leaves it.
  bool centred = true;
  int64_t width = 0;
  float epsilon = 0;
  const void* input = nullptr;
  const float* gain = nullptr;
};

// Computes the rows [begin, end).
void LayerNormForward(const LayerNorm& norm, const float* bias, int64_t begin, int64_t end,
                      void* output);

// Writes `input_gradient`, and adds to the other two.
void LayerNormBackward(const LayerNorm& norm, int64_t rows, const void* output_gradient,
                       void* input_gradient, float* gain_gradient, float* bias_gradient);

}  // namespace tabgen::kernels
