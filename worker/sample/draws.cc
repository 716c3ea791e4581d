#include "worker/sample/draws.h"

#include <bit>

namespace tabgen {
namespace {

constexpr uint32_t kSobolIndexMask = (1U << kSobolBits) - 1;

// SplitMix64's finaliser. Abseil's hashes will not do, as they change from process to process.
uint64_t Mix(uint64_t key, uint64_t value) {
  uint64_t x = key + (value + 1) * 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

uint32_t ReverseBits(uint32_t x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  x = (x & 0x0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F);
  return __builtin_bswap32(x);
}

// Owen's scrambling: each bit is flipped or not by a hash of the bits above it. Sums and products
// carry only towards high bits, so they have that form once the bits are reversed.
uint32_t Scramble(uint32_t x, uint64_t key) {
  x = ReverseBits(x);
  x ^= x * 0x3D20ADEA;
  x += static_cast<uint32_t>(key);
  x *= static_cast<uint32_t>(key >> 32) | 1;
  x ^= x * 0x05526C56;
  x ^= x * 0x53A22864;
  return ReverseBits(x);
}

}  // namespace

Draws::Draws(uint64_t seed, int64_t fields)
    : seed_(Mix(seed, 0)), directions_(MakeSobolDirections(fields)) {}

double Draws::Uniform(int64_t row, int32_t field, int32_t redraw) const {
  // Each run of 2^30 rows scrambles the sequence anew.
  const uint64_t run_key = Mix(seed_, row >> kSobolBits);
  const uint64_t field_key = Mix(run_key, field);
  uint64_t bits = Mix(field_key + redraw, row);
  if (redraw == 0) {
    uint32_t point = 0;
    for (uint32_t index = Scramble(row & kSobolIndexMask, run_key) & kSobolIndexMask; index != 0;
         index &= index - 1) {
      point ^= directions_[field][std::countr_zero(index)];
    }
    bits = uint64_t{Scramble(point, field_key)} << 32 | (bits >> 32);
  }
  return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52;
}

}  // namespace tabgen
