// Vectors of eight lanes, for the kernels that work on Shorts.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <numbers>

#include "worker/engine/kernels/lanes.h"
#include "worker/engine/kernels/shorts.h"

namespace tabgen::kernels {

using Octet = LanesOf<8>;
// Shorts in a register, or eight whole integers.
using Pairs = LanesOf<8, int32_t>;

inline Pairs LoadPairs(const Shorts& source) {
  Pairs pairs;
  std::memcpy(&pairs, &source, sizeof(pairs));
  return pairs;
}

inline void StorePairs(Pairs pairs, Shorts& target) { std::memcpy(&target, &pairs, sizeof(pairs)); }

inline Octet ToFloats(Pairs integers) { return __builtin_convertvector(integers, Octet); }

inline Octet Max(Octet a, Octet b) { return a > b ? a : b; }

inline Octet SwapHalves(Octet x) { return __builtin_shufflevector(x, x, 4, 5, 6, 7, 0, 1, 2, 3); }

// MultiplyPairs gives, in each lane, the product of the low halves plus that of the high ones.
// WithOctets calls kernel(), compiled for AVX2, and so needs HasShortProducts().
#if defined(__x86_64__) && !defined(__clang__)
[[gnu::target("avx2")]] inline Pairs MultiplyPairs(Pairs a, Pairs b) {
  using Halves = LanesOf<16, int16_t>;
  return __builtin_ia32_pmaddwd256(reinterpret_cast<Halves>(a), reinterpret_cast<Halves>(b));
}

[[gnu::target("avx2")]] inline Pairs Round(Octet x) { return __builtin_ia32_cvtps2dq256(x); }

template <typename Kernel>
[[gnu::flatten, gnu::target("arch=x86-64-v3")]] void WithOctets(Kernel kernel) {
  kernel();
}
#else
inline Pairs MultiplyPairs(Pairs a, Pairs b) {
  return (a << 16 >> 16) * (b << 16 >> 16) + (a >> 16) * (b >> 16);
}

inline Pairs Round(Octet x) { return __builtin_convertvector(x < 0 ? x - 0.5F : x + 0.5F, Pairs); }

template <typename Kernel>
void WithOctets(Kernel kernel) {
  kernel();
}
#endif

inline Pairs Pack(Octet low, Octet high) { return (Round(low) & 0xFFFF) | Round(high) << 16; }

// To five digits, with x held to [-40, 40] so that products stay normal numbers. A call of glibc's
// would cost more than the few octets that are at hand at a time.
inline Octet Exp(Octet x) {
  constexpr Octet kBound = Octet{} + 40;
  const Octet power = Max(x < kBound ? x : kBound, -kBound) * std::numbers::log2e_v<float> + 127;
  const Pairs biased = __builtin_convertvector(power, Pairs);
  const Octet f = power - ToFloats(biased);
  const Octet rest = 0.24144276F + f * (0.05201146F + f * 0.01353417F);
  // NOLINTNEXTLINE(modernize-use-std-numbers): a fitted polynomial, and no Taylor series.
  const Octet two_to_f = 1.0000026F + f * (0.69300383F + f * rest);
  return two_to_f * std::bit_cast<Octet>(biased << 23);
}

}  // namespace tabgen::kernels
