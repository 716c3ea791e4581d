// A backbone's architecture, as the text of a Hugging Face config.json.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tabgen {

// What planning a job needs to know about a backbone.
struct BackboneShape {
  int64_t layers = 0;
  int64_t width = 0;
  // Of a position's keys in one layer, and of its values.
  int64_t key_value_width = 0;
  // Most positions in a row.
  int64_t context = 0;
  // Weights that each position is multiplied with.
  int64_t matrix_weights = 0;
};

// An architecture that is not supported is refused by name.
absl::StatusOr<BackboneShape> ReadBackboneShape(std::string_view config);

// The config of a small transformer to train from scratch. `width` is a multiple of 16.
// With `shares_keys`, all attention heads have the same keys and values.
std::string SmallBackboneConfig(int64_t layers, int64_t width, int64_t context,
                                bool shares_keys = false);

}  // namespace tabgen
