#include "worker/sample/cell_distribution.h"

#include <algorithm>
#include <cmath>

namespace tabgen {
namespace {

// Keeps an allowed symbol possible, however sure the model is that it cannot occur.
constexpr float kLeastProbability = 1e-20F;
// Whole groups of this many symbols are summed with vector instructions and skipped.
constexpr size_t kGroup = 16;

float Sum(std::span<const float> values) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < values.size(); ++i) sum += values[i];  // NOLINT(modernize-loop-convert)
  return sum;
}

double Overlap(Stretch a, Stretch b) {
  return std::max(0.0, std::min(a.end, b.end) - std::max(a.begin, b.begin));
}

}  // namespace

void CellDistribution::Set(const ColumnCodec& codec, const Allowed& allowed,
                           std::span<const float> probabilities) {
  codec_ = &codec;
  allowed_ = allowed.stretches();
  SetAllowedShares();
  const size_t first = first_symbol_;
  if (probabilities.empty()) {
    const std::span<const double> edges = codec.symbol_edges().subspan(first);
    for (size_t i = 0; i < weights_.size(); ++i) {
      weights_[i] *= static_cast<float>(edges[i + 1] - edges[i]);
    }
    return;
  }
  for (size_t i = 0; i < weights_.size(); ++i) {
    weights_[i] *= probabilities[first + i] + kLeastProbability;
  }
  Scale(codec.coding().calibration());
}

void CellDistribution::Scale(std::span<const float> factors) {
  if (factors.empty()) return;
  for (size_t i = 0; i < weights_.size(); ++i) weights_[i] *= factors[first_symbol_ + i];
}

float CellDistribution::Total() const { return Sum(weights_); }

void CellDistribution::SetAllowedShares() {
  first_symbol_ = 0;
  if (is_unlimited()) {
    weights_.assign(codec_->symbol_count(), 1);
    return;
  }
  const std::span<const double> edges = codec_->symbol_edges();
  const auto symbol_at = [&](double position) {
    return std::ranges::upper_bound(edges, position) - edges.begin() - 1;
  };
  const auto symbol_before = [&](double position) {
    return std::ranges::lower_bound(edges, position) - edges.begin() - 1;
  };
  first_symbol_ = static_cast<int32_t>(symbol_at(allowed_.front().begin));
  weights_.assign(symbol_before(allowed_.back().end) + 1 - first_symbol_, 0);
  for (const Stretch stretch : allowed_) {
    const auto add_part_of = [&](int64_t symbol) {
      const Stretch whole = {edges[symbol], edges[symbol + 1]};
      weights_[symbol - first_symbol_] +=
          static_cast<float>(Overlap(whole, stretch) / whole.length());
    };
    const int64_t first = symbol_at(stretch.begin);
    const int64_t last = symbol_before(stretch.end);
    add_part_of(first);
    if (last == first) continue;
    std::fill_n(&weights_[first + 1 - first_symbol_], last - first - 1, 1);
    add_part_of(last);
  }
}

Cell CellDistribution::Quantile(double u) const {
  const std::span<const float> weights = weights_;
  double rest = u * Total();
  size_t index = 0;
  for (; index + kGroup < weights.size(); index += kGroup) {
    const float group = Sum(weights.subspan(index).first<kGroup>());
    if (rest < group) break;
    rest -= group;
  }
  // The last symbol always has some weight, so it can take what rounding leaves over.
  for (; index + 1 < weights.size() && rest >= weights[index]; ++index) rest -= weights[index];

  const auto symbol = static_cast<int32_t>(first_symbol_ + index);
  return codec_->At(symbol, PositionIn(symbol, rest / weights[index]));
}

double CellDistribution::PositionIn(int32_t symbol, double share) const {
  const Stretch whole = {codec_->symbol_edges()[symbol], codec_->symbol_edges()[symbol + 1]};
  if (is_unlimited()) return whole.begin + share * whole.length();
  const auto first = std::ranges::upper_bound(allowed_, whole.begin, {}, &Stretch::end);
  const auto last = std::ranges::lower_bound(allowed_, whole.end, {}, &Stretch::begin) - 1;
  double length = 0;
  for (auto part = first; part <= last; ++part) length += Overlap(whole, *part);

  double rest = share * length;
  auto part = first;
  for (; part < last && rest >= Overlap(whole, *part); ++part) rest -= Overlap(whole, *part);
  // The margin keeps rounding from carrying the position over the part's edges.
  const double part_length = Overlap(whole, *part);
  return std::max(whole.begin, part->begin) +
         std::clamp(rest, 1e-6 * part_length, (1 - 1e-6) * part_length);
}

}  // namespace tabgen
