// Sixteen floats that the compiler keeps in as few vector registers as the processor allows.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

// Compiles a function once for each generation of x86-64 vector instructions. The loader picks the
// best that the processor has, so one binary runs anywhere.
#if defined(__x86_64__) && !defined(__clang__)
#define TABGEN_TARGET_CLONES \
  [[gnu::flatten, gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define TABGEN_TARGET_CLONES
#endif

namespace tabgen::kernels {

inline constexpr int64_t kLanes = 16;

using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));
using Bf16 = uint16_t;

namespace lanes_internal {
using Words = uint32_t __attribute__((vector_size(kLanes * sizeof(uint32_t))));
using Halves = Bf16 __attribute__((vector_size(kLanes * sizeof(Bf16))));
}  // namespace lanes_internal

inline Lanes Load(const float* source) {
  Lanes lanes;
  std::memcpy(&lanes, source, sizeof(lanes));
  return lanes;
}

inline Lanes Load(const Bf16* source) {
  lanes_internal::Halves halves;
  std::memcpy(&halves, source, sizeof(halves));
  // A zero below each number. GCC would take four instructions to widen and shift them.
  return std::bit_cast<Lanes>(__builtin_shufflevector(
      lanes_internal::Halves{}, halves, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23, 8,
      24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31));
}

inline void Store(Lanes lanes, float* target) { std::memcpy(target, &lanes, sizeof(lanes)); }

inline void Store(Lanes lanes, Bf16* target) {
  const auto halves = __builtin_convertvector(
      (std::bit_cast<lanes_internal::Words>(lanes) + 0x8000) >> 16, lanes_internal::Halves);
  std::memcpy(target, &halves, sizeof(halves));
}

inline float Sum(Lanes x) {
  const auto eight = __builtin_shufflevector(x, x, 0, 1, 2, 3, 4, 5, 6, 7) +
                     __builtin_shufflevector(x, x, 8, 9, 10, 11, 12, 13, 14, 15);
  const auto four = __builtin_shufflevector(eight, eight, 0, 1, 2, 3) +
                    __builtin_shufflevector(eight, eight, 4, 5, 6, 7);
  const auto two = four + __builtin_shufflevector(four, four, 2, 3, 2, 3);
  return two[0] + two[1];
}

// Replaces each value by `function` of it. Calls of exp and log go to glibc's vector versions.
template <typename Function>
void Transform(float* values, int64_t count, Function function) {
#pragma omp simd simdlen(kLanes)
  for (int64_t i = 0; i < count; ++i) values[i] = function(values[i]);
}

}  // namespace tabgen::kernels
