#include "worker/sample/calibration.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/status_macros.h"
#include "worker/sample/block_sampler.h"

namespace tabgen {
namespace {

constexpr int kRounds = 6;
// Pulls the factor of a symbol that the trial has few rows of towards 1.
constexpr float kPriorRows = 2;

// Iterative proportional fitting on `chances` [rows, symbols].
std::vector<float> FitFactors(const ColumnCodec& codec, const std::vector<float>& chances) {
  const size_t symbols = codec.symbol_count();
  const size_t rows = chances.size() / symbols;
  std::vector<float> factors(symbols, 1);
  std::vector<float> expected(symbols);
  for (int round = 0; round < kRounds; ++round) {
    std::ranges::fill(expected, 0);
    for (const float* row = chances.data(); row != chances.data() + chances.size();
         row += symbols) {
      float total = 0;
#pragma omp simd reduction(+ : total)
      for (size_t i = 0; i < symbols; ++i) total += row[i] * factors[i];
      const float scale = 1 / total;
      for (size_t i = 0; i < symbols; ++i) expected[i] += row[i] * scale;
    }
    for (size_t i = 0; i < symbols; ++i) {
      const double share =
          (codec.symbol_edges()[i + 1] - codec.symbol_edges()[i]) / codec.whole().end;
      const auto wanted = static_cast<float>(share * static_cast<double>(rows));
      factors[i] = (wanted + kPriorRows) / (expected[i] + kPriorRows);
    }
  }
  return factors;
}

}  // namespace

absl::Status Calibrate(std::unique_ptr<Decoder> decoder, int64_t rows,
                       const std::function<absl::Status()>& tick, v1::RowCoding& coding) {
  const RowCodec codec(coding);
  const Draws draws(/*seed=*/~uint64_t{0}, std::ssize(codec.fields()));
  std::vector<float> chances;
  const auto calibrator = [&](int32_t column, int64_t count,
                              const auto& of_row) -> absl::StatusOr<std::vector<float>> {
    RETURN_IF_ERROR(tick());
    const int64_t symbols = codec.columns()[column].symbol_count();
    chances.assign(count * symbols, 0);
    for (int64_t row = 0; row < count; ++row) {
      const CellDistribution& distribution = of_row(row);
      std::ranges::copy(distribution.weights(),
                        chances.begin() + row * symbols + distribution.first_symbol());
    }
    std::vector<float> factors = FitFactors(codec.columns()[column], chances);
    coding.mutable_columns(column)->mutable_calibration()->Assign(factors.begin(), factors.end());
    return factors;
  };
  return BlockSampler(codec, draws, std::move(decoder)).Sample(0, rows, calibrator);
}

}  // namespace tabgen
