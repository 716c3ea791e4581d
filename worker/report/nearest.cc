#include "worker/report/nearest.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/status_macros.h"
#include "worker/engine/kernels/lanes.h"
#include "worker/report/statistics.h"

namespace tabgen::report {
namespace {

constexpr int64_t kTileRows = 128;
// Queries that visit a tile while it is in the cache.
constexpr int64_t kQueriesPerPass = 128;
constexpr int64_t kMostComparedCells = 20'000'000'000;
constexpr int64_t kFewestQueries = 500;
constexpr int64_t kMostQueries = 8000;
// Ranks among this many numbers are exact enough, and a search of them stays in the cache.
constexpr int64_t kMostRankedRows = 100'000;

constexpr float kMissingRank = -0.5F;
constexpr float kLabelLimit = 1;
constexpr float kNumberLimit = 2;
constexpr float kFar = std::numeric_limits<float>::infinity();

int64_t Offset(int64_t row, int64_t column, int64_t columns) {
  return (row / kTileRows * columns + column) * kTileRows + row % kTileRows;
}

// Compares one query with the first `rows` rows of a tile, but for the row `skipped`. The query's
// cells are `kTileRows` apart.
void VisitTile(const float* query, const float* tile, int64_t rows, int64_t skipped,
               std::span<const float> limits, Nearest& nearest) {
  std::array<float, kTileRows> sums = {};
  for (const float limit : limits) {
    const float cell = *query;
#pragma omp simd
    for (int64_t i = 0; i < kTileRows; ++i) {
      const float difference = std::abs(tile[i] - cell);
      sums[i] += difference < limit ? difference : limit;
    }
    query += kTileRows;
    tile += kTileRows;
  }
  const float bound = nearest.distance + kDistanceTolerance;
  int near = 0;
#pragma omp simd reduction(+ : near)
  for (int64_t i = 0; i < kTileRows; ++i) near += sums[i] <= bound ? 1 : 0;
  if (near == 0) return;

  for (int64_t i = 0; i < rows; ++i) {
    if (i == skipped) continue;
    if (sums[i] < nearest.distance - kDistanceTolerance) nearest = {sums[i], 0};
    nearest.rows += sums[i] <= nearest.distance + kDistanceTolerance;
  }
}

}  // namespace

RowSpace::RowSpace(const Reference& reference) : tick_(reference.tick) {
  const Frame sample = reference.real.Head(kMostRankedRows);
  for (int column = 0; column < sample.columns(); ++column) {
    const bool is_label = reference.features[column].is_label();
    sorted_.push_back(is_label ? std::vector<double>() : SortedNumbers(sample[column]));
    limits_.push_back(is_label ? kLabelLimit : kNumberLimit);
  }
}

RowSpace::Points RowSpace::Place(const Frame& frame) const {
  const int64_t tiles = (frame.rows() + kTileRows - 1) / kTileRows;
  Points points = {frame.rows(), std::vector<float>(tiles * kTileRows * frame.columns())};
  for (int column = 0; column < frame.columns(); ++column) {
    const std::vector<double>& sorted = sorted_[column];
    const std::span<const double> values = frame[column];
    for (int64_t row = 0; row < frame.rows(); ++row) {
      float& cell = points.cells[Offset(row, column, frame.columns())];
      if (std::isnan(values[row])) {
        cell = kMissingRank;
      } else {
        cell = sorted.empty() ? values[row] : RankShare(sorted, values[row]);
      }
    }
  }
  return points;
}

int64_t RowSpace::AffordableQueries(int64_t pool_rows) const {
  return std::clamp(kMostComparedCells / (pool_rows * std::ssize(limits_)), kFewestQueries,
                    kMostQueries);
}

bool RowSpace::IsAffordable(double comparisons) const {
  return comparisons * static_cast<double>(limits_.size()) <= kMostComparedCells;
}

absl::StatusOr<std::vector<Nearest>> RowSpace::FindNearest(const Points& queries,
                                                           const Points& pool,
                                                           bool skip_self) const {
  return Search(queries, pool, skip_self, /*rivals=*/{});
}

absl::StatusOr<std::vector<Nearest>> RowSpace::FindAnyNearer(
    const Points& queries, const Points& pool, std::span<const Nearest> rivals) const {
  return Search(queries, pool, /*skip_self=*/false, rivals);
}

absl::StatusOr<std::vector<Nearest>> RowSpace::Search(const Points& queries, const Points& pool,
                                                      bool skip_self,
                                                      std::span<const Nearest> rivals) const {
  const int64_t columns = std::ssize(limits_);
  std::vector<Nearest> found(queries.rows, {kFar, 0});
  const auto has_won = [&](int64_t query) {
    return found[query].distance < rivals[query].distance - kDistanceTolerance;
  };
  for (int64_t first = 0; first < queries.rows; first += kQueriesPerPass) {
    RETURN_IF_ERROR(tick_());
    std::vector<int64_t> open(std::min(kQueriesPerPass, queries.rows - first));
    std::iota(open.begin(), open.end(), first);
    kernels::WithLanes([&](auto /*lanes*/) {
      for (int64_t row = 0; row < pool.rows && !open.empty(); row += kTileRows) {
        for (const int64_t query : open) {
          VisitTile(&queries.cells[Offset(query, 0, columns)], &pool.cells[Offset(row, 0, columns)],
                    std::min(kTileRows, pool.rows - row), skip_self ? query - row : -1, limits_,
                    found[query]);
        }
        if (!rivals.empty()) std::erase_if(open, has_won);
      }
    });
  }
  return found;
}

std::vector<double> Distances(std::span<const Nearest> neighbours) {
  std::vector<double> distances(neighbours.size());
  std::ranges::transform(neighbours, distances.begin(), &Nearest::distance);
  return distances;
}

}  // namespace tabgen::report
