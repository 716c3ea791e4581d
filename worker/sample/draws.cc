#include "worker/sample/draws.h"

#include <bit>

#include "worker/engine/sobol_directions.h"

namespace tabgen {
namespace {

constexpr uint32_t kSobolIndexMask = (1U << kSobolBits) - 1;

uint32_t ReverseBits(uint32_t x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  x = (x & 0x0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F);
  return __builtin_bswap32(x);
}

// Owen's scrambling: each bit is flipped or not by a hash of the bits above it. Sums and products
// carry only towards high bits, so they have that form while the bits are reversed.
uint32_t ScrambleReversed(uint32_t x, uint64_t key) {
  x ^= x * 0x3D20ADEA;
  x += static_cast<uint32_t>(key);
  x *= static_cast<uint32_t>(key >> 32) | 1;
  x ^= x * 0x05526C56;
  return x ^ x * 0x53A22864;
}

}  // namespace

Draws::Draws(uint64_t seed, int64_t fields) : seed_(MixHash(seed, 0)) {
  for (const SobolDirections& directions : MakeSobolDirections(fields)) {
    for (int first_bit = 0; auto& table : tables_.emplace_back()) {
      for (uint32_t bits = 1; bits < table.size(); ++bits) {
        const int bit = 31 - first_bit - std::countr_zero(bits);
        table[bits] =
            table[bits & (bits - 1)] ^ (bit < kSobolBits ? ReverseBits(directions[bit]) : 0);
      }
      first_bit += 4;
    }
  }
}

double Draws::Uniform(DrawKey key) const {
  const auto [row, stream, salt, field] = key;
  // Each run of 2^30 rows scrambles the sequence anew.
  const uint64_t run_key = MixHash(seed_, MixHash(stream, row >> kSobolBits));
  const uint64_t field_key = MixHash(run_key, field);
  uint64_t bits = MixHash(field_key + salt, row);
  if (salt == 0 && field < std::ssize(tables_)) {
    uint32_t index = ScrambleReversed(ReverseBits(row & kSobolIndexMask), run_key);
    uint32_t point = 0;
    for (const auto& table : tables_[field]) {
      point ^= table[index % 16];
      index /= 16;
    }
    bits = uint64_t{ReverseBits(ScrambleReversed(point, field_key))} << 32 | (bits >> 32);
  }
  return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52;
}

}  // namespace tabgen
