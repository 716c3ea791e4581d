// What a trial's drafts could have drawn in one column and what they did, by groups of symbols.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/codec/column_codec.h"
#include "worker/sample/cell_distribution.h"

namespace tabgen {

class ColumnTrial {
 public:
  explicit ColumnTrial(const ColumnCodec& codec);

  void SetChances(int64_t draft, const CellDistribution& distribution);
  void SetDrawn(int64_t draft, int32_t symbol);

  // Moves `tilt` towards the weighted drafts, if they differ from the others by more than noise.
  void Correct(std::span<const float> weights, std::vector<float>& tilt) const;

 private:
  size_t groups() const { return group_of_.back() + 1; }

  std::vector<int32_t> group_of_;
  // [drafts, groups].
  std::vector<float> chances_;
  std::vector<int32_t> drawn_;
};

}  // namespace tabgen
