// The sampling loop: draws a block of rows field by field, keeping to the facts.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "worker/codec/row_codec.h"
#include "worker/engine/decoder.h"
#include "worker/sample/cell_distribution.h"
#include "worker/sample/draws.h"

namespace tabgen {

// Not thread-safe: each thread has its own.
class BlockSampler {
 public:
  // Shown the uncalibrated distributions of the rows that reach a predicted column first, before
  // any of them draws. Returns the factors to use for that column from then on. An error ends
  // the block.
  using Calibrator = std::function<absl::StatusOr<std::vector<float>>(
      int32_t column, int64_t rows, const std::function<const CellDistribution&(int64_t)>& of_row)>;

  // `codec` and `draws` must outlive the sampler.
  BlockSampler(const RowCodec& codec, const Draws& draws, std::unique_ptr<Decoder> decoder);

  // Draws the rows [first_row, first_row + count). A row that reaches a dead end is redrawn from
  // the first field involved. If that keeps failing, the error names the fact.
  absl::Status Sample(int64_t first_row, int64_t count, const Calibrator& calibrator = nullptr);

  // The cells of the block's row `index`, in the file's order.
  std::span<const Cell> row(int64_t index) const {
    return std::span(cells_).subspan(index * width_, width_);
  }

 private:
  struct RowState {
    int32_t field = 0;
    int32_t redraws = 0;
    // Leads to `field`. Its `next_slot` is not kept up.
    Prefix prefix;
    // What `field` may hold.
    Allowed allowed;
  };

  // Fills the row's fields until one needs the model or the row is whole.
  absl::Status Advance(int64_t index);
  // Draws the row's current field. `prediction` is null for one without a slot.
  void Draw(int64_t index, const Prediction* prediction);
  absl::Status Calibrate(std::span<const int64_t> waiting, std::span<const Prediction> predictions,
                         const Calibrator& calibrator);

  const RowCodec& codec_;
  const Draws& draws_;
  std::unique_ptr<Decoder> decoder_;
  int64_t width_;
  // For each column.
  std::vector<std::vector<float>> calibrations_;

  int64_t first_row_ = 0;
  std::vector<RowState> states_;
  // [rows, columns].
  std::vector<Cell> cells_;
  // [rows, fields]: the prefix that led to each field, for going back to it.
  std::vector<Prefix> prefixes_;
  CellDistribution distribution_;
};

}  // namespace tabgen
