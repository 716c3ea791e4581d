#include "worker/engine/kernels/mixture_density.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "worker/engine/kernels/lanes.h"

namespace tabgen::kernels {
namespace {

struct Component {
  Component(const MixtureDensity& mixture, int64_t row, int64_t index) {
    const float* parameters = mixture.parameters + 3 * mixture.components * row + index;
    centre = parameters[mixture.components];
    precision = std::exp(parameters[2 * mixture.components]);
    height = std::exp(parameters[0]) * precision;
  }

  float centre;
  float precision;
  float height;
};

// The points, padded to whole vectors so that no loop has a scalar tail.
std::vector<float> PaddedPoints(const MixtureDensity& mixture) {
  std::vector<float> points(mixture.points, mixture.points + mixture.point_count);
  points.resize((mixture.point_count + kMostLanes - 1) / kMostLanes * kMostLanes);
  return points;
}

void Forward(const MixtureDensity& mixture, int64_t begin, int64_t end, float* log_density) {
  const std::vector<float> points = PaddedPoints(mixture);
  std::vector<float> density(points.size());
  for (int64_t row = begin; row < end; ++row) {
    std::ranges::fill(density, kLeastDensity);
    for (int64_t k = 0; k < mixture.components; ++k) {
      const Component component(mixture, row, k);
#pragma omp simd
      for (size_t i = 0; i < points.size(); ++i) {
        const float u = (points[i] - component.centre) * component.precision;
        density[i] += CurveOf(BaseOf(u), component.height);
      }
    }
    Transform(density.data(), std::ssize(density), [](float value) { return std::log(value); });
    std::copy_n(density.begin(), mixture.point_count, log_density + row * mixture.point_count);
  }
}

void Backward(const MixtureDensity& mixture, int64_t begin, int64_t end, const float* log_density,
              const float* output_gradient, float* gradient) {
  const std::vector<float> points = PaddedPoints(mixture);
  std::vector<float> logs(points.size());
  std::vector<float> by_log(points.size());
  std::vector<float> by_density(points.size());
  for (int64_t row = begin; row < end; ++row) {
    std::copy_n(log_density + row * mixture.point_count, mixture.point_count, logs.begin());
    std::copy_n(output_gradient + row * mixture.point_count, mixture.point_count, by_log.begin());
#pragma omp simd
    for (size_t i = 0; i < points.size(); ++i) by_density[i] = by_log[i] * std::exp(-logs[i]);

    for (int64_t k = 0; k < mixture.components; ++k) {
      const Component component(mixture, row, k);
      float by_height = 0;
      float by_u = 0;
      float by_log_u = 0;
#pragma omp simd reduction(+ : by_height, by_u, by_log_u)
      for (size_t i = 0; i < points.size(); ++i) {
        const float u = (points[i] - component.centre) * component.precision;
        const float base = BaseOf(u);
        const float share = by_density[i] * CurveOf(base, component.height);
        const float slope = share * base * u * (-16 / kDegrees);
        by_height += share;
        by_u += slope;
        by_log_u += slope * u;
      }
      float* out = gradient + 3 * mixture.components * row + k;
      out[0] = by_height;
      out[mixture.components] = -by_u * component.precision;
      out[2 * mixture.components] = by_height + by_log_u;
    }
  }
}

}  // namespace

void MixtureDensityForward(const MixtureDensity& mixture, int64_t begin, int64_t end,
                           float* log_density) {
  WithLanes([&](auto /*lanes*/) { Forward(mixture, begin, end, log_density); });
}

void MixtureDensityBackward(const MixtureDensity& mixture, int64_t begin, int64_t end,
                            const float* log_density, const float* output_gradient,
                            float* gradient) {
  WithLanes([&](auto /*lanes*/) {
    Backward(mixture, begin, end, log_density, output_gradient, gradient);
  });
}

}  // namespace tabgen::kernels
