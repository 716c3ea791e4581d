// Llama: rotary positions, grouped-query attention, RMS norms and a gated MLP.

#include "core/status_macros.h"
#include "worker/engine/families/family.h"

namespace tabgen {

absl::StatusOr<Architecture> ParseLlama(const nlohmann::json& config) {
  ASSIGN_OR_RETURN(Architecture llama, ParseCommonKeys(config));
  llama.heads.key_values = Size(config, "num_key_value_heads", llama.heads.queries);
  llama.head_width = Size(config, "head_dim", llama.head_width);
  llama.epsilon = Setting(config, "rms_norm_eps", 1e-6);
  llama.rms_norm = true;
  llama.attention_bias = Setting(config, "attention_bias", false);
  llama.mlp_bias = Setting(config, "mlp_bias", false);
  ASSIGN_OR_RETURN(
      llama.rotary_frequencies,
      RotaryFrequencies(config, llama.head_width, Setting(config, "rope_theta", 1e4), /*share=*/1));
  llama.layout = {.prefix = "model.",
                  .token_inputs = "embed_tokens",
                  .token_outputs = "lm_head",
                  .final_norm = "norm",
                  .layers = "layers",
                  .attention_norm = "input_layernorm",
                  .qkv = {"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"},
                  .attention_out = "self_attn.o_proj",
                  .mlp_norm = "post_attention_layernorm",
                  .mlp_gate = "mlp.gate_proj",
                  .mlp_in = "mlp.up_proj",
                  .mlp_out = "mlp.down_proj",
                  .transposed = true};
  return llama;
}

}  // namespace tabgen
