#include "worker/engine/tuning.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace tabgen {
namespace {

bool IsModule(const LinearLayer& layer, const std::string& module) {
  return module == "all" || (module == "qkv" && layer.role == LinearLayer::Role::kQkv) ||
         layer.name.ends_with("." + module);
}

absl::Status UnknownModule(const std::string& module, const std::vector<LinearLayer>& layers) {
  std::set<std::string> known;
  for (const LinearLayer& layer : layers) {
    known.insert(layer.name.substr(layer.name.rfind('.') + 1));
  }
  return absl::InvalidArgumentError(absl::StrCat("the base model has no LoRA module \"", module,
                                                 "\"; use all, qkv, ", absl::StrJoin(known, ", ")));
}

}  // namespace

absl::StatusOr<std::vector<TunedLayer>> PlanTuning(const Architecture& architecture,
                                                   const NetworkOptions& options) {
  const std::vector<LinearLayer> layers = architecture.LinearLayers();
  std::vector<TunedLayer> plan;
  for (const LinearLayer& layer : layers) {
    const bool is_expert =
        layer.role == LinearLayer::Role::kMlp ? options.own_mlps : options.own_attention;
    // Frozen experts without LoRA would stay the same as one another.
    plan.push_back({layer, is_expert, /*has_lora=*/is_expert && options.lora});
  }
  if (!options.lora) return plan;
  for (const std::string& module : options.lora->modules) {
    bool is_known = false;
    for (TunedLayer& tuned : plan) {
      if (IsModule(tuned.layer, module)) tuned.has_lora = is_known = true;
    }
    if (!is_known) return UnknownModule(module, layers);
  }
  return plan;
}

}  // namespace tabgen
