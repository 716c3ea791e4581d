#include "worker/engine/initial_weights.h"

#include <algorithm>

#include "ATen/CPUGeneratorImpl.h"
#include "absl/strings/str_cat.h"
#include "c10/core/GradMode.h"

#include "core/status_macros.h"
#include "worker/engine/linear.h"
#include "worker/engine/network.h"
#include "worker/engine/safetensors.h"
#include "worker/engine/slot_expert.h"

namespace tabgen {
namespace {

// Standard deviations of the initial entries.
constexpr double kSlotEmbeddingSize = 0.2;
constexpr double kScoreEmbeddingSize = 0.03;

TensorMap FromScratch(const Architecture& architecture, const NetworkOptions& options,
                      const Copula& copula, at::Generator& generator) {
  const int64_t width = architecture.shape().width;
  TensorMap weights = architecture.RandomWeights(generator);
  weights[kSlotEmbeddings] =
      at::randn({std::ssize(options.slots), width}, generator) * kSlotEmbeddingSize;
  for (auto& [name, tensor] : weights) tensor.requires_grad_();
  for (int64_t i = 0; i < std::ssize(options.slots); ++i) {
    AddSlotExpert(weights, i, options.slots[i], copula, width, /*pretrained=*/nullptr, generator);
  }
  return weights;
}

absl::Status CheckTokens(const std::vector<Slot>& slots, int64_t vocabulary) {
  const auto known = [&](const auto& item) {
    return std::ranges::all_of(item.tokens, [&](int32_t token) { return token < vocabulary; });
  };
  for (const Slot& slot : slots) {
    if (known(slot) && std::ranges::all_of(slot.symbols, known)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("the base model's tokenizer.json has more tokens than the ", vocabulary,
                     " in its weights"));
  }
  return absl::OkStatus();
}

absl::StatusOr<TensorMap> FromPretrained(const Architecture& architecture,
                                         const NetworkOptions& options, const Copula& copula,
                                         at::Generator& generator) {
  ASSIGN_OR_RETURN(const TensorFile checkpoint, ReadSafetensors(options.pretrained));
  ASSIGN_OR_RETURN(const PretrainedWeights pretrained, architecture.Import(checkpoint.tensors));
  RETURN_IF_ERROR(CheckTokens(options.slots, pretrained.token_inputs.size(0)));

  TensorMap weights = pretrained.backbone;
  for (const std::string& layer : architecture.LinearLayers()) {
    AddLora(weights, layer, options.lora_rank, generator);
  }
  std::vector<at::Tensor> names;
  for (const Slot& slot : options.slots) {
    AddSlotExpert(weights, std::ssize(names), slot, copula, architecture.shape().width, &pretrained,
                  generator);
    names.push_back(MeanOfRows(pretrained.token_inputs, slot.tokens));
  }
  weights[kSlotEmbeddings] = at::stack(names).requires_grad_();
  return weights;
}

// A few of a language model's hidden units are a hundred times larger than the rest, and would
// drown them out in the heads' gradients. This gives each unit mean 0 and variance 1.
void StandardiseHidden(const Architecture& architecture, const Batch& example, Compute compute,
                       TensorMap& weights) {
  const c10::NoGradGuard no_gradients;
  BatchAttention attention(example);
  const at::Tensor hidden =
      Network(architecture, weights, compute)
          .Encode(example.tree, 0, attention)
          .hidden.index_select(0, Indices(example.choice_nodes, DeviceOf(compute)));
  const auto [variance, mean] = at::var_mean(hidden, 0, /*correction=*/at::Scalar(0));
  // The floor guards against an example with only a few distinct prefixes.
  weights[kHiddenScale] = (variance + 0.1 * hidden.square().mean(0).median()).rsqrt();
  weights[kHiddenShift] = -mean * weights[kHiddenScale];
}

}  // namespace

absl::StatusOr<TensorMap> InitialWeights(const Architecture& architecture,
                                         const NetworkOptions& options, const Sequences& rows,
                                         const Batch& example, uint64_t seed, Compute compute) {
  at::Generator generator = at::detail::createCPUGenerator(seed);
  const Copula copula = FitCopula(options.slots, rows);
  const bool from_scratch = options.pretrained.empty();
  ASSIGN_OR_RETURN(TensorMap weights,
                   from_scratch ? FromScratch(architecture, options, copula, generator)
                                : FromPretrained(architecture, options, copula, generator));
  weights[kScoreEmbeddings] = at::randn(weights.at(kSlotEmbeddings).sizes(), generator)
                                  .mul_(kScoreEmbeddingSize)
                                  .requires_grad_();
  for (auto& [name, tensor] : weights) {
    tensor = tensor.detach().to(DeviceOf(compute)).requires_grad_(tensor.requires_grad());
  }
  if (!from_scratch) StandardiseHidden(architecture, example, compute, weights);
  return weights;
}

}  // namespace tabgen
