// The random numbers behind a sample.
#pragma once

#include <cstdint>
#include <vector>

#include "worker/engine/sobol_directions.h"

namespace tabgen {

// A draw depends on its key alone, so a seed gives the same rows however the work is divided.
//
// First draws come from a scrambled Sobol sequence with a dimension for each field. Each row is
// still uniformly random, but together the rows cover the distribution more evenly than
// independent ones would. Thread-safe.
class Draws {
 public:
  Draws(uint64_t seed, int64_t fields);

  // A number in (0, 1).
  double Uniform(int64_t row, int32_t field, int32_t redraw) const;

 private:
  uint64_t seed_;
  std::vector<SobolDirections> directions_;
};

}  // namespace tabgen
