#include "worker/engine/kernels/layer_norm.h"

#include <cmath>

#include "worker/engine/kernels/lanes.h"

namespace tabgen::kernels {
namespace {

static_assert(kNormWidthMultiple == kLanes);

// The mean over a row of what `lanes_at` gives for each of its vectors.
template <typename LanesAt>
float Mean(int64_t width, LanesAt lanes_at) {
  Lanes sum = {};
  for (int64_t at = 0; at < width; at += kLanes) sum += lanes_at(at);
  return Sum(sum) / static_cast<float>(width);
}

// One row, shifted and scaled to mean 0 and variance 1.
template <typename T>
struct StandardRow {
  StandardRow(const LayerNorm& norm, int64_t row)
      : input(static_cast<const T*>(norm.input) + row * norm.width),
        mean(norm.centred ? Mean(norm.width, [&](int64_t at) { return Load(input + at); }) : 0) {
    const float variance = Mean(norm.width, [&](int64_t at) { return At(at) * At(at); });
    scale = 1 / std::sqrt(variance + norm.epsilon);
  }

  Lanes At(int64_t at) const { return (Load(input + at) - mean) * scale; }

  const T* input;
  float mean;
  float scale = 1;
};

template <typename T>
void Forward(const LayerNorm& norm, const float* bias, int64_t begin, int64_t end, T* output) {
  for (int64_t row = begin; row < end; ++row) {
    const StandardRow<T> x(norm, row);
    for (int64_t at = 0; at < norm.width; at += kLanes) {
      Store(x.At(at) * Load(norm.gain + at) + Load(bias + at), output + row * norm.width + at);
    }
  }
}

template <typename T>
void Backward(const LayerNorm& norm, int64_t rows, const T* output_gradient, T* input_gradient,
              float* gain_gradient, float* bias_gradient) {
  for (int64_t row = 0; row < rows; ++row) {
    const StandardRow<T> x(norm, row);
    const T* incoming = output_gradient + row * norm.width;
    const auto by_x = [&](int64_t at) { return Load(incoming + at) * Load(norm.gain + at); };
    const float shift = norm.centred ? Mean(norm.width, by_x) : 0;
    const float stretch = Mean(norm.width, [&](int64_t at) { return by_x(at) * x.At(at); });
    for (int64_t at = 0; at < norm.width; at += kLanes) {
      Store((by_x(at) - shift - x.At(at) * stretch) * x.scale,
            input_gradient + row * norm.width + at);
      Store(Load(gain_gradient + at) + Load(incoming + at) * x.At(at), gain_gradient + at);
      Store(Load(bias_gradient + at) + Load(incoming + at), bias_gradient + at);
    }
  }
}

}  // namespace

TABGEN_TARGET_CLONES void LayerNormForward(const LayerNorm& norm, const float* bias, int64_t begin,
                                           int64_t end, void* output) {
  if (norm.bf16) {
    Forward(norm, bias, begin, end, static_cast<Bf16*>(output));
  } else {
    Forward(norm, bias, begin, end, static_cast<float*>(output));
  }
}

TABGEN_TARGET_CLONES void LayerNormBackward(const LayerNorm& norm, int64_t rows,
                                            const void* output_gradient, void* input_gradient,
                                            float* gain_gradient, float* bias_gradient) {
  const auto run = [&]<typename T>(T /*type*/) {
    Backward(norm, rows, static_cast<const T*>(output_gradient), static_cast<T*>(input_gradient),
             gain_gradient, bias_gradient);
  };
  norm.bf16 ? run(Bf16{}) : run(float{});
}

}  // namespace tabgen::kernels
