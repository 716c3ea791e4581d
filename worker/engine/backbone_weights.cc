#include "worker/engine/backbone_weights.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "core/status_macros.h"
#include "worker/engine/routed_linear.h"
#include "worker/engine/safetensors.h"

namespace tabgen {
namespace {

absl::StatusOr<at::Tensor> Take(const TensorMap& tensors, const std::string& name,
                                at::IntArrayRef shape) {
  at::Tensor tensor = Find(tensors, name);
  if (tensor.defined() && tensor.sizes() == shape) return tensor;
  return absl::InvalidArgumentError(
      absl::StrCat("the model's weights do not match its config.json: there is no tensor ", name,
                   " of shape [", absl::StrJoin(shape, ", "), "]"));
}

// Takes the last dimension from [head, query or key or value, unit] to [query or..., head, unit].
at::Tensor GroupByPart(const at::Tensor& fused, int64_t heads) {
  return fused.unflatten(-1, {heads, 3, -1}).transpose(-3, -2).flatten(-3);
}

absl::StatusOr<TensorMap> ImportBackbone(const Architecture& architecture,
                                         const TensorMap& checkpoint, const std::string& prefix) {
  const CheckpointLayout& layout = architecture.layout;
  TensorMap weights;
  for (const auto& [name, shape] : architecture.TensorShapes()) {
    const bool is_linear = shape.size() == 2 && name != layout.positions + ".weight";
    const bool transposed = is_linear && layout.transposed;
    ASSIGN_OR_RETURN(
        const at::Tensor tensor,
        Take(checkpoint, prefix + name, transposed ? std::vector{shape[1], shape[0]} : shape));
    weights[name] = transposed ? tensor.t() : tensor;
    if (!is_linear) weights[name] = tensor.to(at::kFloat);
    if (layout.qkv_by_head && name.find(layout.qkv[0]) != std::string::npos) {
      weights[name] = GroupByPart(weights[name], architecture.heads.queries);
    }
  }
  return weights;
}

}  // namespace

TensorMap RandomWeights(const Architecture& architecture, at::Generator& generator) {
  TensorMap weights;
  for (const auto& [name, shape] : architecture.TensorShapes()) {
    if (name.ends_with(".bias") || name == architecture.layout.positions + ".weight") {
      weights[name] = at::zeros(shape);
    } else if (shape.size() == 1) {
      weights[name] = at::ones(shape);
    } else {
      weights[name] = at::randn(shape, generator) / std::sqrt(3 * shape[0]);
    }
  }
  return weights;
}

absl::StatusOr<PretrainedWeights> ReadPretrained(const Architecture& architecture,
                                                 std::span<const std::filesystem::path> shards) {
  TensorMap checkpoint;
  for (const std::filesystem::path& shard : shards) {
    ASSIGN_OR_RETURN(TensorFile file, ReadSafetensors(shard));
    checkpoint.merge(file.tensors);
  }
  const std::string inputs = architecture.layout.token_inputs + ".weight";
  // Transformers 5 gives every family's head the same name.
  const std::string outputs =
      (checkpoint.contains("lm_head.weight") ? "lm_head" : architecture.layout.token_outputs) +
      ".weight";
  const std::string prefix = checkpoint.contains(inputs) ? "" : architecture.layout.prefix;
  const at::Tensor found = Find(checkpoint, prefix + inputs);
  const std::vector shape = {found.defined() && found.dim() == 2 ? found.size(0) : 1,
                             architecture.width};

  PretrainedWeights weights;
  ASSIGN_OR_RETURN(weights.backbone, ImportBackbone(architecture, checkpoint, prefix));
  ASSIGN_OR_RETURN(weights.token_inputs, Take(checkpoint, prefix + inputs, shape));
  ASSIGN_OR_RETURN(
      weights.token_outputs,
      Take(checkpoint, checkpoint.contains(outputs) ? outputs : prefix + inputs, shape));
  return weights;
}

absl::Status CheckBackboneWeights(const Architecture& architecture, const TensorMap& weights) {
  for (const auto& [name, shape] : architecture.TensorShapes()) {
    const size_t dot = name.rfind('.');
    for (const std::string& copy : CopiesOf(weights, name.substr(0, dot))) {
      RETURN_IF_ERROR(Take(weights, copy + name.substr(dot), shape).status());
    }
  }
  return absl::OkStatus();
}

}  // namespace tabgen
