// The random numbers behind a sample.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "worker/profile/privacy/stable_hash.h"

namespace tabgen {

// Names one draw.
struct DrawKey {
  DrawKey OfField(int32_t new_field) const { return {row, stream, salt, new_field}; }
  // A key whose draws are independent of this one's, and of those of its other branches.
  DrawKey Fork(uint64_t branch) const { return {row, stream, MixHash(salt, branch) | 1, field}; }

  int64_t row = 0;
  // Streams are independent sequences of rows. A plain sample's is 0.
  uint64_t stream = 0;
  // 0 for a row's first draws.
  uint64_t salt = 0;
  int32_t field = 0;
};

// A draw depends on its key alone, so a seed gives the same rows however the work is divided.
//
// First draws come from a scrambled Sobol sequence with a dimension for each field. Each row is
// still uniformly random, but together the rows cover the distribution more evenly than
// independent ones would. Thread-safe.
class Draws {
 public:
  // Keys of later fields than these get independent draws.
  Draws(uint64_t seed, int64_t fields);

  // A number in (0, 1).
  double Uniform(DrawKey key) const;

 private:
  // A Sobol coordinate is the XOR of what each four bits of its index give.
  using SobolTables = std::array<std::array<uint32_t, 16>, 8>;

  uint64_t seed_;
  // For each field. The bits of indices and of coordinates are reversed, as scrambling has them.
  std::vector<SobolTables> tables_;
};

}  // namespace tabgen
