#include "worker/engine/sobol_directions.h"

#include "ATen/ATen.h"

namespace tabgen {

std::vector<SobolDirections> MakeSobolDirections(int64_t dimensions) {
  at::Tensor state = at::zeros({dimensions, kSobolBits}, at::kLong);
  at::_sobol_engine_initialize_state_(state, dimensions);
  const auto numbers = state.accessor<int64_t, 2>();
  std::vector<SobolDirections> directions(dimensions);
  for (int64_t dimension = 0; dimension < dimensions; ++dimension) {
    for (int bit = 0; bit < kSobolBits; ++bit) {
      directions[dimension][bit] = numbers[dimension][bit] << (32 - kSobolBits);
    }
  }
  return directions;
}

}  // namespace tabgen
