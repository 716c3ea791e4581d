// The log density of a mixture of Student's t curves, at fixed points on a line. A component
// (log_weight, centre, log_precision) adds, at the point z,
//
//   exp(log_weight + log_precision) * (1 + u * u / kDegrees)^-8,  u = (z - centre) * precision.
//
// The curve is close to the logistic, but it takes no exponential for each point.
#pragma once

#include <cstdint>

namespace tabgen::kernels {

inline constexpr float kDegrees = 15;
// Floors under 1 / (1 + u * u / kDegrees) and under the sum, which keep all numbers normal.
inline constexpr float kLeastBase = 1e-4F;
inline constexpr float kLeastDensity = 1e-20F;

// A component's term is CurveOf(BaseOf(u), height). T is a float or a vector of them.
template <typename T>
T BaseOf(T u) {
  const T base = 1 / (1 + u * u / kDegrees);
  return base > kLeastBase ? base : T{} + kLeastBase;
}

template <typename T>
T CurveOf(T base, float height) {
  const T fourth = (base * base) * (base * base);
  return height * fourth * fourth;
}

struct MixtureDensity {
  int64_t components = 0;
  int64_t point_count = 0;
  const float* points = nullptr;
  // [rows, 3 * components]: all log weights, then all centres, then all log precisions.
  const float* parameters = nullptr;
};

// Both compute the rows [begin, end).

// Writes `log_density` [rows, point_count].
void MixtureDensityForward(const MixtureDensity& mixture, int64_t begin, int64_t end,
                           float* log_density);

// Writes `gradient`, which has the shape of the parameters.
void MixtureDensityBackward(const MixtureDensity& mixture, int64_t begin, int64_t end,
                            const float* log_density, const float* output_gradient,
                            float* gradient);

}  // namespace tabgen::kernels
