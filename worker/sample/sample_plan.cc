#include "worker/sample/sample_plan.h"

#include <algorithm>
#include <bit>

namespace tabgen {
namespace {

constexpr int64_t kFirstBlockRows = 128;
constexpr int64_t kMostCalibrationRows = 16384;
// Attention's cost grows with the square of a row's positions.
constexpr double kMostCalibrationPairs = 1e9;
constexpr double kChunkBytes = 1.5 * (1 << 20);
// Guesses at the lengths of a new number and of an invented cell.
constexpr int64_t kSpanTextBytes = 8;
constexpr int64_t kInventedBytes = 32;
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

// Over all of the input's rows, with their lists' items.
double InputBytes(const v1::RowCoding& coding) {
  double bytes = 0;
  for (const v1::ColumnCoding& column : coding.columns()) {
    for (const v1::Piece& piece : column.pieces()) {
      const int64_t own_bytes = piece.has_text() ? std::ssize(piece.text()) : kSpanTextBytes;
      const int64_t text_bytes = column.has_invention() ? kInventedBytes : own_bytes;
      bytes += static_cast<double>(piece.count() * (kOffsetBytes + text_bytes));
    }
    if (column.has_list()) bytes += InputBytes(column.list().items());
  }
  return bytes;
}

double InputPositions(const v1::RowCoding& coding) {
  double positions = 0;
  for (const v1::ColumnCoding& column : coding.columns()) {
    if (column.predicted()) positions += InputRows(coding);
    if (column.has_list()) positions += InputPositions(column.list().items());
  }
  return positions;
}

// How many positions a cell takes, on average over the slots: one, unless it is spelled.
double CellPositions(const v1::Spelling& spelling) {
  double sum = 0;
  for (const v1::ColumnSpelling& slot : spelling.slots()) {
    sum += slot.name_size() + static_cast<double>(slot.tokens_size()) / slot.lengths_size();
  }
  return spelling.slots().empty() ? 1 : sum / spelling.slots_size();
}

}  // namespace

RowRange SamplePlan::BlockOf(int64_t row) const {
  const int64_t rows =
      PowerOfTwo(static_cast<double>(row), std::min(kFirstBlockRows, block_rows), block_rows);
  return {row / rows * rows, (row / rows + 1) * rows};
}

SamplePlan PlanSampling(const v1::ModelManifest& manifest, const BackboneShape& backbone,
                        Compute compute) {
  const Appetite& appetite = compute.on_gpu() ? kGpu : kCpu;
  const v1::RowCoding& coding = manifest.coding();
  const double positions =
      CellPositions(manifest.spelling()) * InputPositions(coding) / InputRows(coding);
  const double row_cache_bytes =
      positions *
      static_cast<double>(backbone.layers * 2 * backbone.key_value_width * (compute.bf16 ? 2 : 4));
  const double row_work = positions * static_cast<double>(backbone.matrix_weights);
  const double rows_in_a_second = appetite.chunk_work / row_work;
  const double rows_in_chunk_bytes = kChunkBytes * InputRows(coding) / InputBytes(coding);

  SamplePlan plan;
  plan.block_rows =
      PowerOfTwo(std::min(appetite.block_cache_bytes / row_cache_bytes, 8 * rows_in_chunk_bytes), 1,
                 appetite.most_block_rows);
  plan.chunk_rows =
      PowerOfTwo(std::min(rows_in_chunk_bytes, rows_in_a_second), plan.block_rows, 1 << 20);
  plan.shard_rows = 16 * plan.chunk_rows;
  // The input's own shares are no more exact than a trial of a few times its size.
  plan.calibration_rows =
      PowerOfTwo(std::min({appetite.calibration_cache_bytes / row_cache_bytes,
                           kMostCalibrationPairs / (positions * positions), 4 * InputRows(coding)}),
                 1, kMostCalibrationRows);
  plan.trial_rows = std::max(plan.block_rows, PowerOfTwo(rows_in_a_second, 1024, 4096));
  plan.impute_drafts = PowerOfTwo(rows_in_a_second / 32, 16, 64);
  return plan;
}

}  // namespace tabgen
