// The GPT-2 family: learned positions, and pre-norm blocks of attention and an MLP.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "nlohmann/json_fwd.hpp"

#include "worker/engine/backbone.h"

namespace tabgen {

absl::StatusOr<std::unique_ptr<Architecture>> ParseGpt2(const nlohmann::json& config);

}  // namespace tabgen
