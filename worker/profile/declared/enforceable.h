// Makes sure, before any training, that sampling can keep the declared rules.
#pragma once

#include "absl/status/status.h"

#include "worker/profile/prepare.h"

namespace tabgen {

// Refuses a rule about cells that are made up, and rules that no row keeps, since a model makes
// only rows like those that it has seen. Sets `kept_rows`. The table is protected already.
absl::Status CheckEnforceable(PreparedTable& prepared);

}  // namespace tabgen
