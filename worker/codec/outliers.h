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
// rows, or in a small group beyond a void. It moves towards the nearest number that is none: onto
// it if the column `is_closed` to new values, and otherwise to a place that depends on its rank
// and, only to within a factor of two, on how far the outliers there reach.
std::vector<double> MoveOutliers(std::span<const SeenNumber> numbers, int32_t threshold,
                                 bool is_closed);

}  // namespace tabgen
