// The families of base models, and what reading their config.json files has in common. All of
// these throw if a key is missing or its value is of the wrong type.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "nlohmann/json.hpp"

#include "worker/engine/architecture.h"

namespace tabgen {

// A new family is one more of these, and a line in architecture.cc.
absl::StatusOr<Architecture> ParseGpt2(const nlohmann::json& config);
absl::StatusOr<Architecture> ParseGptNeoX(const nlohmann::json& config);
absl::StatusOr<Architecture> ParseLlama(const nlohmann::json& config);

absl::Status Unsupported(std::string_view what);

// The value of `key`, or `otherwise` if it is absent or null.
template <typename T>
T Setting(const nlohmann::json& config, const char* key, const T& otherwise) {
  const auto found = config.find(key);
  return found == config.end() || found->is_null() ? otherwise : found->get<T>();
}

// A size within reason. Without `otherwise`, the key must be there.
int64_t Size(const nlohmann::json& config, const char* key, int64_t otherwise = 0);

absl::StatusOr<Activation> ActivationNamed(const std::string& name);

// The sizes and the activation, by the names that all families since GPT-2 use.
absl::StatusOr<Architecture> ParseCommonKeys(const nlohmann::json& config);

// `base` and `share`, of a head's units that are rotated, hold unless the config's rotary
// parameters give their own.
absl::StatusOr<std::vector<float>> RotaryFrequencies(const nlohmann::json& config,
                                                     int64_t head_width, double base, double share);

}  // namespace tabgen
