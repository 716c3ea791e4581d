// Recipes: named sets of a training job's options.
#pragma once

#include "absl/status/statusor.h"

#include "tabgen/v1/spec.pb.h"
#include "worker/engine/train_options.h"

namespace tabgen {

// Fills in whatever `spec` leaves to its recipe, except for what follows from the table's size. The
// base model stays empty for a backbone that is trained from scratch. Refuses options that are out
// of range or do not go together.
absl::StatusOr<v1::TrainSpec> ApplyRecipe(const v1::TrainSpec& spec);

// What the result of ApplyRecipe says about the network: all but its backbone and its slots.
NetworkOptions NetworkOf(const v1::TrainSpec& spec);

}  // namespace tabgen
