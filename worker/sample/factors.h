// Finds factors on symbols' chances that give each symbol a wanted share of the rows.
#pragma once

#include <span>
#include <vector>

namespace tabgen {

// `chances` is [rows, symbols], and its rows need not add up to 1. Row i counts as `weights[i]`
// rows, and `wanted` is each symbol's number of them. The factor of a symbol that has few rows
// stays near 1.
std::vector<float> FitFactors(std::span<const float> chances, std::span<const float> weights,
                              std::span<const float> wanted);

}  // namespace tabgen
