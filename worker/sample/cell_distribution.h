// One cell's distribution: the model's probabilities, cut down to what the facts allow.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "worker/codec/column_codec.h"
#include "worker/codec/stretch.h"

namespace tabgen {

// Keeps an allowed choice possible, however sure the model is that it cannot occur.
inline constexpr float kLeastProbability = 1e-20F;

// The length that both have.
inline double Overlap(Stretch a, Stretch b) {
  return std::max(0.0, std::min(a.end, b.end) - std::max(a.begin, b.begin));
}

// Within a symbol, values are as likely as they were frequent. Keeps its memory from cell to cell.
class CellDistribution {
 public:
  // `probabilities` has an entry for each symbol, which the column's calibration corrects. Without
  // any, the input's frequencies stand in. `codec` and `allowed` must stay as they are while this
  // is in use, and `allowed` must not be empty.
  void Set(const ColumnCodec& codec, const Allowed& allowed, std::span<const float> probabilities);

  // Multiplies each symbol's weight by its factor, if there are any.
  void Scale(std::span<const float> factors);

  // The symbols from `first_symbol()` on, in proportion to their chances. The others have none.
  int32_t first_symbol() const { return first_symbol_; }
  std::span<const float> weights() const { return weights_; }
  float Total() const;

  // The value at quantile `u`, in (0, 1).
  Cell Quantile(double u) const;

 private:
  bool is_unlimited() const { return allowed_.front() == codec_->whole(); }
  // The first and the last symbol that `stretch` has a part of.
  std::pair<int32_t, int32_t> SymbolsOf(Stretch stretch) const;
  // Leaves each weight the share of its symbol that is allowed.
  void KeepAllowedShares();
  // The position that lies `share` of the way through the allowed parts of `symbol`.
  double PositionIn(int32_t symbol, double share) const;

  const ColumnCodec* codec_ = nullptr;
  std::span<const Stretch> allowed_;
  int32_t first_symbol_ = 0;
  // The front of `memory_`.
  std::span<float> weights_;
  std::vector<float> memory_;
};

}  // namespace tabgen
