// Stands in for what a cell says but its number cannot hold, such as a 19th digit.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "absl/crc/crc32c.h"

namespace tabgen {

// Looks random, but is always the same for the same number.
inline uint32_t NoiseOf(int64_t number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
  return static_cast<uint32_t>(absl::ComputeCrc32c({bytes.data(), bytes.size()}));
}

}  // namespace tabgen
