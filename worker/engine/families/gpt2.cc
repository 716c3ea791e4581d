// GPT-2: learned positions.

#include "core/status_macros.h"
#include "worker/engine/families/family.h"

namespace tabgen {

absl::StatusOr<Architecture> ParseGpt2(const nlohmann::json& config) {
  if (!Setting(config, "scale_attn_weights", true)) return Unsupported("scale_attn_weights: false");
  if (Setting(config, "scale_attn_by_inverse_layer_idx", false)) {
    return Unsupported("scale_attn_by_inverse_layer_idx");
  }
  const int64_t width = Size(config, "n_embd");
  const int64_t heads = Size(config, "n_head");
  ASSIGN_OR_RETURN(const Activation activation,
                   ActivationNamed(config.value("activation_function", "gelu_new")));
  return Architecture{.layers = Size(config, "n_layer"),
                      .width = width,
                      .heads = {heads, Setting(config, "multi_query", false) ? 1 : heads},
                      .head_width = width / heads,
                      .mlp_width = Size(config, "n_inner", 4 * width),
                      .context = Size(config, "n_positions"),
                      .activation = activation,
                      .epsilon = Setting(config, "layer_norm_epsilon", 1e-5),
                      .layout = {.prefix = "transformer.",
                                 .token_inputs = "wte",
                                 .token_outputs = "lm_head",
                                 .positions = "wpe",
                                 .final_norm = "ln_f",
                                 .layers = "h",
                                 .attention_norm = "ln_1",
                                 .qkv = {"attn.c_attn"},
                                 .attention_out = "attn.c_proj",
                                 .mlp_norm = "ln_2",
                                 .mlp_in = "mlp.c_fc",
                                 .mlp_out = "mlp.c_proj"}};
}

}  // namespace tabgen
