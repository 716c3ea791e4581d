// Checks what can be known about a job without reading its data.
#pragma once

#include <cstdint>

#include "absl/status/status.h"

#include "tabgen/v1/spec.pb.h"

namespace tabgen {

inline constexpr int64_t kMaxSampleRows = 10'000'000'000;

// INVALID_ARGUMENT for stages that do not go together, and for malformed names and numbers.
// Recipes and columns are for the worker to check.
absl::Status CheckJobSpec(const v1::JobSpec& spec);

}  // namespace tabgen
