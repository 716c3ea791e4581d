// The direction numbers of Sobol's sequence, which libtorch carries.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace tabgen {

inline constexpr int kSobolBits = 30;

// A point's coordinate is the XOR of the numbers at the set bits of its index, over 2^32.
using SobolDirections = std::array<uint32_t, kSobolBits>;

// For each of up to 21,201 dimensions.
std::vector<SobolDirections> MakeSobolDirections(int64_t dimensions);

}  // namespace tabgen
