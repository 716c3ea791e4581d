// Moves the numbers that would single out a row, so that no bound or symbol gives them away.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/codec/number_grid.h"

namespace tabgen {

// For each of `numbers`, which are sorted and not empty: itself, or another if it is an outlier.
// The order stays, but neighbours may become equal.
//
// An outlier has fewer than `threshold` holders, and lies at an end of the column, far from other
// rows, or in a small group beyond a void. Its distance from the nearest number that is none is
// rounded down by up to an eighth, which keeps the column's tails. One that lies far out joins its
// inner neighbour. So does one in a column that `is_closed` to new values, unless that has a tail.
std::vector<double> MoveOutliers(std::span<const SeenNumber> numbers, int32_t threshold,
                                 bool is_closed);

}  // namespace tabgen
