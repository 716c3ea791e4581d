#include "worker/jobs/recipe.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "core/quoted.h"

namespace tabgen {
namespace {

constexpr int kMostLoraRank = 256;
constexpr int64_t kMostValidations = 24;
// Training rows for each validation row, which holds validation to a tenth of the time.
constexpr int64_t kTrainingPerValidation = 4;
// In nats for each slot.
constexpr double kLeastGain = 0.0005;

// The steps in `epochs` passes, but no more than `work` multiplications in their forward passes.
int64_t StepsFor(double epochs, double work, TableSize table, const BackboneShape& backbone,
                 int64_t batch_rows) {
  const double rows = std::min(epochs * static_cast<double>(table.training_rows),
                               work / static_cast<double>(table.slots * backbone.matrix_weights));
  return std::llround(std::ceil(rows / static_cast<double>(batch_rows)));
}

// Larger tables take larger batches, up to `most_positions`, which bounds the memory.
int64_t BatchRows(TableSize table, double factor, int64_t most_positions) {
  const int64_t rows = std::llround(factor * std::sqrt(table.training_rows));
  return std::max<int64_t>(1, std::min(rows, most_positions / table.slots));
}

TrainOptions LoraDefaults(TableSize table, const BackboneShape& backbone, Compute compute) {
  // About five minutes of two cores, and as long without bf16 instructions at half the rows.
  const double work = compute.on_gpu() ? 2e15 : 4.5e13 * (compute.bf16 ? 2 : 1);
  const int64_t batch_rows = BatchRows(table, 0.8, compute.on_gpu() ? 32768 : 3072);
  return {.steps = StepsFor(12, work, table, backbone, batch_rows),
          .batch_rows = batch_rows,
          .learning_rate = 0.002,
          .embedding_rate_factor = 2,
          .head_rate_factor = 0.4,
          .weight_decay = 0.1};
}

std::string FastBackbone(TableSize table) {
  // One layer learns how categories go together. Numbers gain from a second, given the rows.
  const bool is_large = table.training_rows >= 200'000;
  const bool is_deep = is_large || (table.training_rows >= 10'000 &&
                                    2 * table.numeric_slots > table.slots && table.slots > 4);
  return SmallBackboneConfig(is_deep ? 2 : 1, is_large ? 96 : 64, table.longest);
}

TrainOptions FastDefaults(TableSize table, const BackboneShape& backbone, Compute /*compute*/) {
  const int64_t batch_rows = BatchRows(table, 2, 16384);
  return {.steps = StepsFor(backbone.layers > 1 ? 22 : 30, 4e12, table, backbone, batch_rows),
          .batch_rows = batch_rows,
          .learning_rate = 0.008,
          .embedding_rate_factor = 1,
          .head_rate_factor = 0.5,
          .weight_decay = 0.5};
}

// The first is the default.
constexpr std::array<Recipe, 2> kRecipes = {{
    {.name = "lora", .base_model = "distilbert/distilgpt2", .defaults = LoraDefaults},
    {.name = "fast", .new_backbone = FastBackbone, .defaults = FastDefaults},
}};

}  // namespace

absl::StatusOr<Recipe> FindRecipe(const v1::TrainSpec& spec) {
  const auto* recipe = spec.recipe().empty()
                           ? kRecipes.begin()
                           : std::ranges::find(kRecipes, spec.recipe(), &Recipe::name);
  if (recipe == kRecipes.end()) {
    const auto name = [](std::string* out, const Recipe& known) { out->append(known.name); };
    return absl::InvalidArgumentError(
        absl::StrCat("unknown recipe ", Quoted(spec.recipe()),
                     "; use one of: ", absl::StrJoin(kRecipes, ", ", name)));
  }
  if (recipe->base_model.empty() && (!spec.base_model().empty() || spec.lora_rank() != 0)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the recipe ", recipe->name,
                     " trains from scratch; leave out the base model and the LoRA rank"));
  }
  if (spec.lora_rank() > kMostLoraRank) {
    return absl::InvalidArgumentError(absl::StrCat("lora_rank can be at most ", kMostLoraRank));
  }
  return *recipe;
}

TrainOptions PlanTraining(const Recipe& recipe, const v1::TrainSpec& spec, TableSize table,
                          const BackboneShape& backbone, Compute compute) {
  TrainOptions options = recipe.defaults(table, backbone, compute);
  const int64_t rows =
      spec.epochs() > 0 ? spec.epochs() * table.training_rows : options.steps * options.batch_rows;
  if (spec.batch_rows() > 0) {
    options.batch_rows = std::min<int64_t>(spec.batch_rows(), table.training_rows);
  }
  options.steps = (rows + options.batch_rows - 1) / options.batch_rows;
  options.validate_every =
      1 + std::max(options.steps / kMostValidations,
                   kTrainingPerValidation * table.validation_rows / options.batch_rows);
  options.least_gain = kLeastGain * static_cast<double>(table.slots);
  // The loss of a few hundred rows is too noisy to act on quickly.
  options.patience = table.validation_rows < 500 ? 5 : 2;
  options.seed = spec.seed();
  if (spec.learning_rate() > 0) options.learning_rate = spec.learning_rate();
  const absl::Duration max_time =
      absl::Seconds(spec.max_time().seconds()) + absl::Nanoseconds(spec.max_time().nanos());
  if (max_time > absl::ZeroDuration()) options.max_time = max_time;
  return options;
}

}  // namespace tabgen
