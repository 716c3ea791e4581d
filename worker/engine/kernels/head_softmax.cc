#include "worker/engine/kernels/head_softmax.h"

#include <array>
#include <cmath>

#include "worker/engine/kernels/mixture_density.h"
#include "worker/engine/kernels/octets.h"

namespace tabgen::kernels {
namespace {

static_assert(kHeadPadding == kLanes<Octet>);

int64_t Padded(int64_t size) { return (size + kHeadPadding - 1) / kHeadPadding * kHeadPadding; }

// One row's.
class Mixture {
 public:
  Mixture(const float* parameters, int64_t components, float shift) : components_(components) {
    const Octet precisions = Exp(Load<Octet>(parameters + 2 * kHeadPadding));
    Store(precisions, precisions_.data());
    Store(Exp(Load<Octet>(parameters)) * precisions, heights_.data());
    Store(Load<Octet>(parameters + kHeadPadding) + shift, centres_.data());
  }

  Octet DensityAt(Octet points) const {
    Octet density = Octet{} + kLeastDensity;
    for (int64_t k = 0; k < components_; ++k) {
      density += CurveOf(BaseOf((points - centres_[k]) * precisions_[k]), heights_[k]);
    }
    return density;
  }

 private:
  int64_t components_;
  std::array<float, kHeadPadding> heights_;
  std::array<float, kHeadPadding> centres_;
  std::array<float, kHeadPadding> precisions_;
};

// Replaces each logit by its exponential, in a unit that makes the highest 1.
void Exponentiate(std::span<float> logits, float factor) {
  auto highest = Load<Octet>(logits.data());
  for (size_t at = 8; at < logits.size(); at += 8) highest = Max(highest, Load<Octet>(&logits[at]));
  highest = Max(highest, SwapHalves(highest));
  highest = Max(highest, __builtin_shufflevector(highest, highest, 2, 3, 0, 1, 6, 7, 4, 5));
  highest = Max(highest, __builtin_shufflevector(highest, highest, 1, 0, 3, 2, 5, 4, 7, 6));
  for (size_t at = 0; at < logits.size(); at += 8) {
    Store(Exp((Load<Octet>(&logits[at]) - highest) * factor), &logits[at]);
  }
}

void Normalise(std::span<float> weights) {
  Octet sums = {};
  for (size_t at = 0; at < weights.size(); at += 8) sums += Load<Octet>(&weights[at]);
  const float scale = 1 / Sum(sums);
  for (size_t at = 0; at < weights.size(); at += 8) {
    Store(Load<Octet>(&weights[at]) * scale, &weights[at]);
  }
}

}  // namespace

HeadSoftmax::HeadSoftmax(int64_t symbols, std::span<const float> points, int64_t components,
                         float temperature)
    : symbols_(symbols),
      numbers_(std::ssize(points)),
      points_(points.begin(), points.end()),
      components_(components),
      temperature_(temperature) {
  points_.resize(Padded(numbers_));
}

void HeadSoftmax::Apply(std::span<const float> shifts, int64_t stride, float* outputs) const {
  // Calls use(logits' address, their densities) for each octet that has a number.
  const auto for_each_density = [&](std::span<float> row, float shift, auto use) {
    if (numbers_ == 0) return;
    const Mixture mixture(row.data() + row.size(), components_, shift);
    for (int32_t at = 0; at < numbers_; at += 8) {
      const Pairs symbols = Pairs{0, 1, 2, 3, 4, 5, 6, 7} + at;
      const Octet densities = mixture.DensityAt(Load<Octet>(&points_[at]));
      use(&row[at], symbols < static_cast<int32_t>(numbers_) ? densities : Octet{} + 1);
    }
  };
  WithOctets([&] {
    for (const float shift : shifts) {
      const std::span<float> row(outputs, Padded(symbols_));
      outputs += stride;
      // Only a temperature needs the densities' logarithms.
      if (temperature_ == 1) {
        Exponentiate(row, 1);
        for_each_density(row, shift, [](float* weights, Octet densities) {
          Store(Load<Octet>(weights) * densities, weights);
        });
      } else {
        for_each_density(row, shift, [](float* logits, Octet densities) {
#pragma omp simd
          for (int i = 0; i < 8; ++i) logits[i] += std::log(densities[i]);
        });
        Exponentiate(row, 1 / temperature_);
      }
      Normalise(row);
    }
  });
}

}  // namespace tabgen::kernels
