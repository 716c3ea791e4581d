#include "worker/engine/kernels/layer_norm.h"

#include <cmath>

#include "worker/engine/kernels/lanes.h"

namespace tabgen::kernels {
namespace {

static_assert(kNormWidthMultiple == kMostLanes);

// The mean over a row of what `lanes_at` gives for each of its vectors.
template <typename LanesAt>
float Mean(int64_t width, LanesAt lanes_at) {
  using Lanes = decltype(lanes_at(0));
  Lanes sum = {};
  for (int64_t at = 0; at < width; at += kLanes<Lanes>) sum += lanes_at(at);
  return Sum(sum) / static_cast<float>(width);
}

// One row, shifted and scaled to mean 0 and variance 1.
template <typename Lanes, typename T>
struct StandardRow {
  StandardRow(const LayerNorm& norm, int64_t row)
      : input(static_cast<const T*>(norm.input) + row * norm.width),
        mean(norm.centred ? Mean(norm.width, [&](int64_t at) { return Load<Lanes>(input + at); })
                          : 0) {
    const float variance = Mean(norm.width, [&](int64_t at) { return At(at) * At(at); });
    scale = 1 / std::sqrt(variance + norm.epsilon);
  }

  Lanes At(int64_t at) const { return (Load<Lanes>(input + at) - mean) * scale; }

  const T* input;
  float mean;
  float scale = 1;
};

template <typename Lanes, typename T>
void Forward(const LayerNorm& norm, const float* bias, int64_t begin, int64_t end, T* output) {
  for (int64_t row = begin; row < end; ++row) {
    const StandardRow<Lanes, T> x(norm, row);
    for (int64_t at = 0; at < norm.width; at += kLanes<Lanes>) {
      Store(x.At(at) * Load<Lanes>(norm.gain + at) + Load<Lanes>(bias + at),
            output + row * norm.width + at);
    }
  }
}

template <typename Lanes, typename T>
void Backward(const LayerNorm& norm, int64_t rows, const T* output_gradient, T* input_gradient,
              float* gain_gradient, float* bias_gradient) {
  for (int64_t row = 0; row < rows; ++row) {
    const StandardRow<Lanes, T> x(norm, row);
    const T* incoming = output_gradient + row * norm.width;
    const auto by_x = [&](int64_t at) {
      return Load<Lanes>(incoming + at) * Load<Lanes>(norm.gain + at);
    };
    const float shift = norm.centred ? Mean(norm.width, by_x) : 0;
    const float stretch = Mean(norm.width, [&](int64_t at) { return by_x(at) * x.At(at); });
    for (int64_t at = 0; at < norm.width; at += kLanes<Lanes>) {
      Store((by_x(at) - shift - x.At(at) * stretch) * x.scale,
            input_gradient + row * norm.width + at);
      Store(Load<Lanes>(gain_gradient + at) + Load<Lanes>(incoming + at) * x.At(at),
            gain_gradient + at);
      Store(Load<Lanes>(bias_gradient + at) + Load<Lanes>(incoming + at), bias_gradient + at);
    }
  }
}

}  // namespace

void LayerNormForward(const LayerNorm& norm, const float* bias, int64_t begin, int64_t end,
                      void* output) {
  WithLanesAndType(norm.bf16, [&]<typename Lanes, typename T>(Lanes /*lanes*/, T /*type*/) {
    Forward<Lanes>(norm, bias, begin, end, static_cast<T*>(output));
  });
}

void LayerNormBackward(const LayerNorm& norm, int64_t rows, const void* output_gradient,
                       void* input_gradient, float* gain_gradient, float* bias_gradient) {
  WithLanesAndType(norm.bf16, [&]<typename Lanes, typename T>(Lanes /*lanes*/, T /*type*/) {
    Backward<Lanes>(norm, rows, static_cast<const T*>(output_gradient),
                    static_cast<T*>(input_gradient), gain_gradient, bias_gradient);
  });
}

}  // namespace tabgen::kernels
