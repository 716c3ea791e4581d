#include "worker/engine/training_memory.h"

#include <algorithm>
#include <filesystem>

#include "core/status_macros.h"
#include "worker/engine/token_trie.h"
#include "worker/engine/tuning.h"

namespace tabgen {
namespace {

constexpr double kFloat = sizeof(float);
// The weights, two moments, the average and the best, all of which a checkpoint has.
constexpr double kStateCopies = 5;
// The gradient by tensor and flat, and the weights that validation sets aside.
constexpr double kWorkingCopies = 3;
// Vectors of the model's width that a layer keeps for each position, and of the MLP's.
constexpr double kKeptWide = 12;
constexpr double kKeptInner = 3;
// A number's symbols share at most about this many features.
constexpr int64_t kSmoothFeatures = 128;

struct Counts {
  double frozen = 0;
  double trained = 0;
  // The mean number of logits at a position.
  double logits = 0;
};

void CountBackbone(std::span<const TunedLayer> plan, const NetworkOptions& network,
                   Counts& counts) {
  for (const auto& [layer, is_expert, has_lora] : plan) {
    const int64_t copies = is_expert ? std::ssize(network.slots) : 1;
    (network.lora ? counts.frozen : counts.trained) += 1.0 * copies * layer.inputs * layer.outputs;
    if (has_lora) counts.trained += copies * network.lora->rank * (layer.inputs + layer.outputs);
  }
}

void CountSlots(const NetworkOptions& network, int64_t width, Counts& counts) {
  for (const Slot& slot : network.slots) {
    const int64_t symbols =
        network.spelled ? std::ssize(TokenTrie(slot).tokens()) : std::ssize(slot.symbols);
    const int64_t vectors = symbols - std::max<int64_t>(0, slot.ordered_symbols - kSmoothFeatures);
    // An embedding and a head. Slots that share theirs are counted as if they did not.
    const int64_t trained = !network.spelled || !network.lora ? 2 : network.heads == Heads::kOwn;
    counts.trained += trained * vectors * width;
    counts.frozen += (2 - trained) * vectors * width;
    // A list's items can make up most of a row.
    counts.logits += 1.0 * symbols / (slot.is_part ? 1 : network.slots.size());
  }
}

double FileBytes(std::span<const std::filesystem::path> files) {
  double bytes = 0;
  for (const std::filesystem::path& file : files) {
    std::error_code error;
    if (const uintmax_t size = file_size(file, error); !error) bytes += static_cast<double>(size);
  }
  return bytes;
}

}  // namespace

absl::StatusOr<TrainingMemory> EstimateTrainingMemory(const NetworkOptions& network,
                                                      const TrainOptions& options, double positions,
                                                      Compute compute) {
  ASSIGN_OR_RETURN(const Architecture architecture, ParseArchitecture(network.backbone_config));
  ASSIGN_OR_RETURN(const std::vector<TunedLayer> plan, PlanTuning(architecture, network));
  Counts counts;
  CountBackbone(plan, network, counts);
  CountSlots(network, architecture.width, counts);

  const double number = compute.bf16 ? 2 : kFloat;
  const double copies = kStateCopies + kWorkingCopies + (options.learning_rates.size() > 1);
  const double kept = number * architecture.layers *
                      (kKeptWide * architecture.width + kKeptInner * architecture.mlp_width);
  const double heads = kFloat * (3 * counts.logits + 2 * std::ssize(network.slots));
  return TrainingMemory{
      // A frozen matrix is kept as it was read, and packed for each direction.
      .weights =
          counts.frozen * (kFloat + 2 * number) + counts.trained * (kFloat * copies + number),
      .batch = options.batch_rows * positions * (kept + heads),
      .files = std::max(FileBytes(network.pretrained), counts.trained * kFloat * kStateCopies)};
}

}  // namespace tabgen
