// Picks one of a row's weighted drafts.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/sample/draft.h"

namespace tabgen {

// They add up to 1, or are all 0 if all drafts were dropped.
std::vector<double> WeightsOf(std::span<const Draft> drafts);

// `u` is a draw from (0, 1).
size_t PickByLot(std::span<const double> weights, double u);

// The draft whose cells in `columns` are least wrong on average.
size_t PickLeastWrong(std::span<const Draft> drafts, std::span<const double> weights,
                      std::span<const int32_t> columns);

}  // namespace tabgen
