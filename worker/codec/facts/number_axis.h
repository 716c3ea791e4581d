// Finds numbers on a column's axis, also where that holds only a formula's remainders.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/codec/facts/fact.h"
#include "worker/profile/interval.h"

namespace tabgen {

class NumberAxis {
 public:
  // For the fact's column `index`.
  NumberAxis(const FactParts& parts, int index);

  int32_t column() const { return column_; }
  const ColumnCodec& codec() const { return *codec_; }
  // Whether the stretches differ from row to row.
  bool is_computed() const { return codec_->coding().has_result_range(); }

  // The cells that are numbers in any of `intervals`, after the earlier cells of `row`.
  Stretches Within(std::span<const Interval> intervals, PartialRow row) const;

  // `numbers` and the cells that are no numbers, which no bound rules out.
  Stretches OrNoNumber(Stretches numbers) const;

 private:
  // A label that is a number in the place of a formula's.
  struct Override {
    double number;
    Stretch stretch;
  };

  const RowCodec* row_codec_;
  int32_t column_;
  const ColumnCodec* codec_;
  std::vector<Override> overrides_;
  Stretches no_numbers_;
};

}  // namespace tabgen
