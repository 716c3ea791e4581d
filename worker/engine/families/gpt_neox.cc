// GPT-NeoX, as in Pythia: a part of each head is rotated, and attention runs beside the MLP.

#include "core/status_macros.h"
#include "worker/engine/families/family.h"

namespace tabgen {

absl::StatusOr<Architecture> ParseGptNeoX(const nlohmann::json& config) {
  ASSIGN_OR_RETURN(Architecture neox, ParseCommonKeys(config));
  neox.epsilon = Setting(config, "layer_norm_eps", 1e-5);
  neox.attention_bias = Setting(config, "attention_bias", true);
  neox.parallel_residual = Setting(config, "use_parallel_residual", true);
  ASSIGN_OR_RETURN(
      neox.rotary_frequencies,
      RotaryFrequencies(config, neox.head_width, Setting(config, "rotary_emb_base", 1e4),
                        Setting(config, "rotary_pct", 0.25)));
  neox.layout = {.prefix = "gpt_neox.",
                 .token_inputs = "embed_in",
                 .token_outputs = "embed_out",
                 .final_norm = "final_layer_norm",
                 .layers = "layers",
                 .attention_norm = "input_layernorm",
                 .qkv = {"attention.query_key_value"},
                 .attention_out = "attention.dense",
                 .mlp_norm = "post_attention_layernorm",
                 .mlp_in = "mlp.dense_h_to_4h",
                 .mlp_out = "mlp.dense_4h_to_h",
                 .transposed = true,
                 .qkv_by_head = true};
  return neox;
}

}  // namespace tabgen
