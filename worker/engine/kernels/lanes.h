// Vectors of floats as wide as the processor's registers. A kernel is a template over their type.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

namespace tabgen::kernels {

// Every vector's number of lanes divides this.
inline constexpr int64_t kMostLanes = 16;

using Bf16 = uint16_t;

namespace lanes_internal {

template <typename T, int64_t kCount>
struct Vector {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias.
  typedef T Type __attribute__((vector_size(kCount * sizeof(T))));
};

// Lane i of the result is lane `kSource(i)` of `a` followed by `b`.
template <int64_t kCount, auto kSource, typename V>
auto Shuffle(V a, V b) {
  return [&]<size_t... kLane>(std::index_sequence<kLane...>) {
    return __builtin_shufflevector(a, b, kSource(kLane)...);
  }(std::make_index_sequence<kCount>());
}

}  // namespace lanes_internal

template <int64_t kCount, typename T = float>
using LanesOf = lanes_internal::Vector<T, kCount>::Type;
using Quad = LanesOf<4>;

template <typename Lanes>
inline constexpr int64_t kLanes = sizeof(Lanes) / sizeof(float);

template <typename Lanes>
Lanes Load(const float* source) {
  Lanes lanes;
  std::memcpy(&lanes, source, sizeof(lanes));
  return lanes;
}

template <typename Lanes>
Lanes Load(const Bf16* source) {
  constexpr int64_t kCount = kLanes<Lanes>;
  LanesOf<kCount, Bf16> halves;
  std::memcpy(&halves, source, sizeof(halves));
  // A zero below each number. GCC would take four instructions to widen and shift them.
  return std::bit_cast<Lanes>(
      lanes_internal::Shuffle<2 * kCount, [](size_t i) { return i % 2 * kCount + i / 2; }>(
          decltype(halves){}, halves));
}

template <typename Lanes>
void Store(Lanes lanes, float* target) {
  std::memcpy(target, &lanes, sizeof(lanes));
}

template <typename Lanes>
void Store(Lanes lanes, Bf16* target) {
  const auto words = std::bit_cast<LanesOf<kLanes<Lanes>, uint32_t>>(lanes);
  const auto halves = __builtin_convertvector((words + 0x8000) >> 16, LanesOf<kLanes<Lanes>, Bf16>);
  std::memcpy(target, &halves, sizeof(halves));
}

// The sum of a vector's quads.
template <typename Lanes>
Quad Fold(Lanes x) {
  constexpr int64_t kHalf = kLanes<Lanes> / 2;
  if constexpr (kHalf < 4) {
    return x;
  } else {
    return Fold(lanes_internal::Shuffle<kHalf, [](size_t i) { return i; }>(x, x) +
                lanes_internal::Shuffle<kHalf, [](size_t i) { return kHalf + i; }>(x, x));
  }
}

template <typename Lanes>
float Sum(Lanes x) {
  const Quad four = Fold(x);
  const Quad two = four + __builtin_shufflevector(four, four, 2, 3, 2, 3);
  return two[0] + two[1];
}

// The sums of four vectors, for little more than the price of one.
template <typename Lanes>
Quad Sums(const std::array<Lanes, 4>& x) {
  constexpr int64_t kCount = kLanes<Lanes>;
  // In each quad: the sums of a's two pairs of lanes, and then of b's.
  const auto pairs = [](Lanes a, Lanes b) {
    constexpr auto kEven = [](size_t i) { return i / 4 * 4 + i % 2 * 2 + i % 4 / 2 * kCount; };
    return lanes_internal::Shuffle<kCount, kEven>(a, b) +
           lanes_internal::Shuffle<kCount, [](size_t i) { return decltype(kEven){}(i) + 1; }>(a, b);
  };
  return Fold(pairs(pairs(x[0], x[1]), pairs(x[2], x[3])));
}

// Replaces each value by `function` of it. Calls of exp and log go to glibc's vector versions.
template <typename Function>
void Transform(float* values, int64_t count, Function function) {
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) values[i] = function(values[i]);
}

namespace lanes_internal {

// All that `kernel` calls is inlined, and so compiled for the same instructions.
#if defined(__x86_64__) && !defined(__clang__)
template <typename Kernel>
[[gnu::flatten, gnu::target("arch=x86-64-v4")]] void WithAvx512(Kernel& kernel) {
  kernel(LanesOf<16>{});
}

template <typename Kernel>
[[gnu::flatten, gnu::target("arch=x86-64-v3")]] void WithAvx2(Kernel& kernel) {
  kernel(LanesOf<8>{});
}
#endif

}  // namespace lanes_internal

// Calls kernel(Lanes{}), compiled for the best generation of x86-64 vector instructions that the
// processor has, so one binary runs anywhere. Vectors wider than the registers would go through
// the stack, at a fifth of the speed.
template <typename Kernel>
void WithLanes(Kernel kernel) {
#if defined(__x86_64__) && !defined(__clang__)
  if (__builtin_cpu_supports("x86-64-v4")) return lanes_internal::WithAvx512(kernel);
  if (__builtin_cpu_supports("x86-64-v3")) return lanes_internal::WithAvx2(kernel);
#endif
  kernel(Quad{});
}

// Calls kernel(Lanes{}, T{}), where T is Bf16 or float.
template <typename Kernel>
void WithLanesAndType(bool bf16, Kernel kernel) {
  WithLanes([&](auto lanes) { bf16 ? kernel(lanes, Bf16{}) : kernel(lanes, float{}); });
}

}  // namespace tabgen::kernels
