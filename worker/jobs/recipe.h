// Recipes: named sets of training options, with defaults that follow from the table's size.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

#include "tabgen/v1/spec.pb.h"
#include "worker/engine/backbone_config.h"
#include "worker/engine/compute.h"
#include "worker/engine/train_options.h"

namespace tabgen {

// All that a recipe may know of a table.
struct TableSize {
  int64_t training_rows = 0;
  int64_t validation_rows = 0;
  int64_t slots = 0;
  // The slots that hold numbers.
  int64_t numeric_slots = 0;
  // The slots of lists' items, which a row can have many times.
  int64_t repeating_slots = 0;
  // Positions in a training row on average, and the most that any row can have.
  double positions = 0;
  int64_t longest = 0;
};

struct Recipe {
  std::string_view name;
  // The default pretrained model. If empty, `new_backbone` gives the config of one to train.
  std::string_view base_model;
  std::string (*new_backbone)(TableSize table) = nullptr;
  // Sets the batch size, the rates and the number of steps.
  TrainOptions (*defaults)(TableSize table, const BackboneShape& backbone,
                           Compute compute) = nullptr;
};

// Also refuses options that do not go with the spec's recipe.
absl::StatusOr<Recipe> FindRecipe(const v1::TrainSpec& spec);

// The recipe's defaults, overridden by whatever the spec sets.
TrainOptions PlanTraining(const Recipe& recipe, const v1::TrainSpec& spec, TableSize table,
                          const BackboneShape& backbone, Compute compute);

}  // namespace tabgen
