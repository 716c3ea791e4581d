#include "worker/sample/sample_plan.h"

#include <algorithm>
#include <bit>

namespace tabgen {
namespace {

constexpr int64_t kFirstBlockRows = 128;
constexpr int64_t kMostCalibrationRows = 16384;
constexpr double kChunkBytes = 1.5 * (1 << 20);
// A guess at a new number's length.
constexpr int64_t kSpanTextBytes = 8;
constexpr int64_t kOffsetBytes = sizeof(int32_t);

// What a device should take on at once.
struct Appetite {
  int64_t most_block_rows = 0;
  double block_cache_bytes = 0;
  double calibration_cache_bytes = 0;
  // Multiplications in about a second on a CPU's core, or on a GPU.
  double chunk_work = 0;
};
constexpr Appetite kCpu = {1024, 256e6, 1.2e9, 2e11};
constexpr Appetite kGpu = {32768, 2e9, 4e9, 2e13};

int64_t PowerOfTwo(double at_most, int64_t least, int64_t most) {
  const double clamped = std::clamp(at_most, static_cast<double>(least), static_cast<double>(most));
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(clamped)));
}

double InputRows(const v1::RowCoding& coding) {
  int64_t rows = 0;
  for (const v1::Piece& piece : coding.columns(0).pieces()) rows += piece.count();
  return static_cast<double>(rows);
}

double MeanRowBytes(const v1::RowCoding& coding) {
  int64_t bytes = 0;
  for (const v1::ColumnCoding& column : coding.columns()) {
    for (const v1::Piece& piece : column.pieces()) {
      bytes += piece.count() *
               (kOffsetBytes + (piece.has_text() ? std::ssize(piece.text()) : kSpanTextBytes));
    }
  }
  return static_cast<double>(bytes) / InputRows(coding);
}

}  // namespace

RowRange SamplePlan::BlockOf(int64_t row) const {
  const int64_t rows =
      PowerOfTwo(static_cast<double>(row), std::min(kFirstBlockRows, block_rows), block_rows);
  return {row / rows * rows, (row / rows + 1) * rows};
}

SamplePlan PlanSampling(const v1::RowCoding& coding, const BackboneShape& backbone,
                        Compute compute) {
  const Appetite& appetite = compute.on_gpu() ? kGpu : kCpu;
  const int64_t slots = std::ranges::count_if(coding.columns(), &v1::ColumnCoding::predicted);
  const auto row_cache_bytes =
      static_cast<double>(slots * backbone.layers * 2 * backbone.width * (compute.bf16 ? 2 : 4));
  const auto row_work = static_cast<double>(slots * backbone.matrix_weights);
  const double rows_in_chunk_bytes = kChunkBytes / MeanRowBytes(coding);

  SamplePlan plan;
  plan.block_rows =
      PowerOfTwo(std::min(appetite.block_cache_bytes / row_cache_bytes, 8 * rows_in_chunk_bytes), 1,
                 appetite.most_block_rows);
  plan.chunk_rows = PowerOfTwo(std::min(rows_in_chunk_bytes, appetite.chunk_work / row_work),
                               plan.block_rows, 1 << 20);
  plan.shard_rows = 16 * plan.chunk_rows;
  // The input's own shares are no more exact than a trial of a few times its size.
  plan.calibration_rows = PowerOfTwo(
      std::min(appetite.calibration_cache_bytes / row_cache_bytes, 4 * InputRows(coding)), 1,
      kMostCalibrationRows);
  return plan;
}

}  // namespace tabgen
