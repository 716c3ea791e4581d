#include "worker/sample/cell_distribution.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace tabgen {
namespace {

// Whole groups of this many symbols are summed with vector instructions and skipped.
constexpr size_t kGroup = 16;

float Sum(std::span<const float> values) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < values.size(); ++i) sum += values[i];  // NOLINT(modernize-loop-convert)
  return sum;
}

}  // namespace

void CellDistribution::Set(const ColumnCodec& codec, const Allowed& allowed,
                           std::span<const float> probabilities) {
  codec_ = &codec;
  allowed_ = allowed.stretches();
  int32_t first = 0;
  int32_t last = codec.symbol_count() - 1;
  if (!is_unlimited())
    std::tie(first, last) = SymbolsOf({allowed_.front().begin, allowed_.back().end});
  first_symbol_ = first;
  memory_.resize(std::max<size_t>(memory_.size(), codec.symbol_count()));
  weights_ = std::span(memory_).first(last + 1 - first);
  const auto set_weights = [&](auto weight_of) {
    for (size_t i = 0; i < weights_.size(); ++i) weights_[i] = weight_of(first + i);
  };
  const std::span<const float> calibration = codec.coding().calibration();
  if (probabilities.empty()) {
    const std::span<const double> edges = codec.symbol_edges();
    set_weights([&](size_t i) { return static_cast<float>(edges[i + 1] - edges[i]); });
  } else if (calibration.empty()) {
    set_weights([&](size_t i) { return probabilities[i] + kLeastProbability; });
  } else {
    set_weights([&](size_t i) { return (probabilities[i] + kLeastProbability) * calibration[i]; });
  }
  if (!is_unlimited()) KeepAllowedShares();
}

void CellDistribution::Scale(std::span<const float> factors) {
  if (factors.empty()) return;
  for (size_t i = 0; i < weights_.size(); ++i) weights_[i] *= factors[first_symbol_ + i];
}

float CellDistribution::Total() const { return Sum(weights_); }

std::pair<int32_t, int32_t> CellDistribution::SymbolsOf(Stretch stretch) const {
  const std::span<const double> edges = codec_->symbol_edges();
  const auto first = std::ranges::upper_bound(edges, stretch.begin) - 1;
  const auto end =
      first[1] >= stretch.end ? first + 1 : std::lower_bound(first, edges.end(), stretch.end);
  return {first - edges.begin(), end - edges.begin() - 1};
}

void CellDistribution::KeepAllowedShares() {
  const std::span<const double> edges = codec_->symbol_edges();
  // Several stretches may add to one symbol's share.
  int32_t open = first_symbol_;
  double share = 0;
  const auto close = [&] {
    weights_[open - first_symbol_] *= static_cast<float>(std::exchange(share, 0));
  };
  const auto add_part = [&](int32_t symbol, Stretch stretch) {
    if (symbol != open) close();
    open = symbol;
    const Stretch whole = {edges[symbol], edges[symbol + 1]};
    share += Overlap(whole, stretch) / whole.length();
  };
  for (const Stretch stretch : allowed_) {
    const auto [first, last] = allowed_.size() == 1
                                   ? std::pair<int32_t, int32_t>(open, open + weights_.size() - 1)
                                   : SymbolsOf(stretch);
    for (int32_t symbol = open + 1; symbol < first; ++symbol) weights_[symbol - first_symbol_] = 0;
    add_part(first, stretch);
    if (last != first) add_part(last, stretch);
  }
  close();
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
