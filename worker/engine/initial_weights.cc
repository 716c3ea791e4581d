#include "worker/engine/initial_weights.h"

#include <algorithm>
#include <optional>

#include "ATen/CPUGeneratorImpl.h"
#include "absl/strings/str_cat.h"
#include "c10/core/GradMode.h"

#include "core/status_macros.h"
#include "worker/engine/compact_layers.h"
#include "worker/engine/network.h"
#include "worker/engine/row_order.h"
#include "worker/engine/token_layers.h"
#include "worker/engine/tuning.h"

namespace tabgen {
namespace {

absl::Status CheckTokens(const std::vector<Slot>& slots, int32_t start_token, int64_t vocabulary) {
  const auto known = [&](const auto& item) {
    return std::ranges::all_of(item.tokens, [&](int32_t token) { return token < vocabulary; });
  };
  const auto all_known = [&](const Slot& slot) {
    return known(slot) && std::ranges::all_of(slot.symbols, known);
  };
  if (start_token < vocabulary && std::ranges::all_of(slots, all_known)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the base model's tokenizer.json has more tokens than the ", vocabulary, " in its weights"));
}

// Gives the backbone its experts and LoRA matrices, or else makes all of it trainable.
absl::Status Tune(const Architecture& architecture, const NetworkOptions& network,
                  at::Generator& generator, TensorMap& backbone) {
  ASSIGN_OR_RETURN(const std::vector<TunedLayer> plan, PlanTuning(architecture, network));
  for (const auto& [layer, is_expert, has_lora] : plan) {
    if (is_expert) CopyForEachSlot(backbone, layer.name, std::ssize(network.slots));
    if (!has_lora) continue;
    for (const std::string& copy : CopiesOf(backbone, layer.name)) {
      AddLora(backbone, copy, network.lora->rank, network.lora->scale, generator);
    }
  }
  if (network.lora) return absl::OkStatus();
  for (auto& [name, tensor] : backbone) {
    tensor = at::empty(tensor.sizes()).copy_(tensor).requires_grad_();
  }
  return absl::OkStatus();
}

// A few of a language model's hidden units are a hundred times larger than the rest, and would
// drown them out in the heads' gradients. This gives each unit mean 0 and variance 1.
void StandardiseHidden(const Architecture& architecture, const Batch& example, Compute compute,
                       TensorMap& weights) {
  const c10::NoGradGuard no_gradients;
  const at::Tensor hidden = Network(architecture, weights, compute).EncodeTargets(example).vectors;
  const auto [variance, mean] = at::var_mean(hidden, 0, /*correction=*/at::Scalar(0));
  // The floor guards against an example with only a few distinct prefixes.
  weights[kHiddenScale] = (variance + 0.1 * hidden.square().mean(0).median()).rsqrt();
  weights[kHiddenShift] = -mean * weights[kHiddenScale];
}

}  // namespace

absl::StatusOr<TensorMap> InitialWeights(const Architecture& architecture,
                                         const NetworkOptions& network, const TrainOptions& options,
                                         const Batcher& batcher, const Sequences& rows,
                                         Compute compute) {
  at::Generator generator = at::detail::createCPUGenerator(options.seed);
  std::optional<PretrainedWeights> pretrained;
  if (!network.pretrained.empty()) {
    ASSIGN_OR_RETURN(pretrained, ReadPretrained(architecture, network.pretrained));
    RETURN_IF_ERROR(
        CheckTokens(network.slots, architecture.start_token, pretrained->token_inputs.size(0)));
  }
  TensorMap weights =
      pretrained ? std::move(pretrained->backbone) : RandomWeights(architecture, generator);
  RETURN_IF_ERROR(Tune(architecture, network, generator, weights));

  if (network.spelled) {
    AddTokenLayers(weights, network, batcher.tries(), architecture.start_token, pretrained.value(),
                   generator);
  } else {
    // In shuffled rows, no number can count on those that the copula would regress it on.
    const Sequences none;
    AddCompactLayers(weights, network.slots,
                     FitCopula(network.slots, network.shuffled ? none : rows), architecture.width,
                     pretrained ? &*pretrained : nullptr, generator);
  }
  for (auto& [name, tensor] : weights) {
    tensor = tensor.detach().to(DeviceOf(compute)).requires_grad_(tensor.requires_grad());
  }
  if (pretrained && !network.spelled) {
    StandardiseHidden(architecture, batcher.Make(rows, RowOrder(rows.size(), options).RowsOf(0)),
                      compute, weights);
  }
  return weights;
}

}  // namespace tabgen
