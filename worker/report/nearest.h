// Finds each row's nearest neighbours among other rows, by comparing it with all of them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"

#include "worker/report/frame.h"
#include "worker/report/reference.h"

namespace tabgen::report {

// Distances that differ by less are equal.
inline constexpr float kDistanceTolerance = 2e-6F;

struct Nearest {
  // Infinite if there is no row to compare with.
  float distance = 0;
  // How many rows are that near.
  int32_t rows = 0;
};

// The distance between two rows is a sum over their columns. Labels add 1 if they differ. Numbers
// add the share of the real numbers that lie between them, and a missing one lies half of that
// range below the least.
class RowSpace {
 public:
  // Rows as coordinates, in tiles of consecutive rows: [tile][column][row].
  struct Points {
    int64_t rows = 0;
    std::vector<float> cells;
  };

  explicit RowSpace(const Reference& reference);

  Points Place(const Frame& frame) const;

  // How many rows to look up among `pool_rows` others, so that the work stays bounded.
  int64_t AffordableQueries(int64_t pool_rows) const;

  // Whether so many comparisons of two rows are still bounded work.
  bool IsAffordable(double comparisons) const;

  // With `skip_self`, the queries are the pool's first rows, and none is its own neighbour.
  absl::StatusOr<std::vector<Nearest>> FindNearest(const Points& queries, const Points& pool,
                                                   bool skip_self = false) const;

  // The same, but a query is given up as soon as any row is nearer than its entry in `rivals`. It
  // then gets that row's distance. Most queries are soon, if the rivals came from a smaller pool.
  absl::StatusOr<std::vector<Nearest>> FindAnyNearer(const Points& queries, const Points& pool,
                                                     std::span<const Nearest> rivals) const;

 private:
  // `rivals` may be empty.
  absl::StatusOr<std::vector<Nearest>> Search(const Points& queries, const Points& pool,
                                              bool skip_self,
                                              std::span<const Nearest> rivals) const;

  Tick tick_;
  // For each column: its real numbers in order, and the most that it adds to a distance.
  std::vector<std::vector<double>> sorted_;
  std::vector<float> limits_;
};

std::vector<double> Distances(std::span<const Nearest> neighbours);

}  // namespace tabgen::report
