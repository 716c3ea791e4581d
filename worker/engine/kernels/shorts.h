// Vectors of 16-bit integers, which AVX2 multiplies at twice the speed of floats.
//
// A vector is scaled to a Euclidean length of at most kShortLength before it is rounded.
// Then no entry can overflow 16 bits, and no dot product 32, while a typical entry keeps 12 bits to
// bf16's 8.
#pragma once

#include <array>
#include <cstdint>

namespace tabgen::kernels {

inline constexpr float kShortLength = 32000;

// Sixteen entries. Pair i has entry i in its low half, and entry i + 8 in its high one.
struct alignas(32) Shorts {
  static constexpr int64_t kEntries = 16;
  static constexpr int64_t kPairs = 8;

  std::array<int32_t, kPairs> pairs;
};

// Whether the processor can run the kernels that are built on octets.h.
inline bool HasShortProducts() {
#if defined(__x86_64__) && !defined(__clang__)
  return __builtin_cpu_supports("x86-64-v3");
#else
  return false;
#endif
}

}  // namespace tabgen::kernels
