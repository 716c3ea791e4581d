#include "worker/engine/gpt2.h"

#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"

#include "core/status_macros.h"
#include "worker/engine/layer_norm.h"
#include "worker/engine/linear.h"

namespace tabgen {
namespace {

using Activation = at::Tensor (*)(const at::Tensor&);

struct Config {
  int64_t layers = 0;
  int64_t width = 0;
  int64_t heads = 0;
  int64_t mlp_width = 0;
  int64_t context = 0;
  double epsilon = 0;
  Activation activation = nullptr;
};

std::string LayerName(int64_t layer, std::string_view part) {
  return absl::StrCat("h.", layer, ".", part);
}

class Gpt2 final : public Backbone {
 public:
  Gpt2(const Config& config, const TensorMap& weights, Compute compute)
      : config_(config),
        type_(TypeOf(compute)),
        positions_(weights.at("wpe.weight")),
        final_norm_(weights, "ln_f", config.epsilon) {
    for (int64_t i = 0; i < config.layers; ++i) {
      blocks_.push_back({.attention_norm = {weights, LayerName(i, "ln_1"), config.epsilon},
                         .qkv = {weights, LayerName(i, "attn.c_attn"), compute},
                         .attention_out = {weights, LayerName(i, "attn.c_proj"), compute},
                         .mlp_norm = {weights, LayerName(i, "ln_2"), config.epsilon},
                         .mlp_in = {weights, LayerName(i, "mlp.c_fc"), compute},
                         .mlp_out = {weights, LayerName(i, "mlp.c_proj"), compute}});
    }
  }

  at::Tensor Forward(const at::Tensor& inputs, const at::Tensor& positions,
                     Attention& attention) const override {
    at::Tensor x = (inputs + positions_.index_select(0, positions)).to(type_);  // [nodes, width]
    for (int64_t i = 0; i < config_.layers; ++i) {
      const Block& block = blocks_[i];
      const at::Tensor qkv = block.qkv(block.attention_norm(x));  // [nodes, 3 * width]
      x = block.attention_out(attention.Attend(i, qkv, config_.heads)).add_(x);
      x = block.mlp_out(config_.activation(block.mlp_in(block.mlp_norm(x)))).add_(x);
    }
    return final_norm_(x);
  }

 private:
  struct Block {
    LayerNorm attention_norm;
    Linear qkv;
    Linear attention_out;
    LayerNorm mlp_norm;
    Linear mlp_in;
    Linear mlp_out;
  };

  Config config_;
  at::ScalarType type_;
  at::Tensor positions_;
  std::vector<Block> blocks_;
  LayerNorm final_norm_;
};

class Gpt2Architecture final : public Architecture {
 public:
  explicit Gpt2Architecture(const Config& config) : config_(config) {
    const int64_t width = config.width;
    const auto add = [&](const std::string& name, std::vector<int64_t> shape) {
      shapes_[name + ".bias"] = {shape.back()};
      if (shape.size() == 2) linear_layers_.push_back(name);
      shapes_[name + ".weight"] = std::move(shape);
    };
    for (int64_t i = 0; i < config.layers; ++i) {
      add(LayerName(i, "ln_1"), {width});
      add(LayerName(i, "attn.c_attn"), {width, 3 * width});
      add(LayerName(i, "attn.c_proj"), {width, width});
      add(LayerName(i, "ln_2"), {width});
      add(LayerName(i, "mlp.c_fc"), {width, config.mlp_width});
      add(LayerName(i, "mlp.c_proj"), {config.mlp_width, width});
    }
    add("ln_f", {width});
    shapes_["wpe.weight"] = {config.context, width};
  }

  BackboneShape shape() const override {
    const int64_t width = config_.width;
    return {.layers = config_.layers,
            .width = width,
            .context = config_.context,
            .matrix_weights = config_.layers * width * (4 * width + 2 * config_.mlp_width)};
  }

  std::vector<std::string> LinearLayers() const override { return linear_layers_; }

  TensorMap RandomWeights(at::Generator& generator) const override {
    TensorMap weights;
    for (const auto& [name, shape] : shapes_) {
      if (absl::EndsWith(name, ".bias") || name == "wpe.weight") {
        weights[name] = at::zeros(shape);
      } else if (shape.size() == 1) {
        weights[name] = at::ones(shape);
      } else {
        weights[name] = at::randn(shape, generator) / std::sqrt(3 * shape[0]);
      }
    }
    return weights;
  }

  absl::StatusOr<PretrainedWeights> Import(const TensorMap& checkpoint) const override {
    // Checkpoints that were saved with a language-model head have this prefix.
    const std::string prefix = checkpoint.contains("wte.weight") ? "" : "transformer.";
    const auto take = [&](const std::string& name,
                          std::vector<int64_t> shape) -> absl::StatusOr<at::Tensor> {
      const at::Tensor tensor = Find(checkpoint, name);
      if (tensor.defined() && tensor.dim() > 0 && shape[0] == kAny) shape[0] = tensor.size(0);
      if (tensor.defined() && tensor.sizes() == shape) return tensor.to(at::kFloat);
      return absl::InvalidArgumentError(
          absl::StrCat("the base model's weights do not match its config.json: there is no tensor ",
                       name, " of shape [", absl::StrJoin(shape, ", "), "]"));
    };

    PretrainedWeights weights;
    for (const auto& [name, shape] : shapes_) {
      ASSIGN_OR_RETURN(weights.backbone[name], take(prefix + name, shape));
    }
    ASSIGN_OR_RETURN(weights.token_inputs, take(prefix + "wte.weight", {kAny, config_.width}));
    weights.token_outputs = weights.token_inputs;
    if (checkpoint.contains("lm_head.weight")) {
      ASSIGN_OR_RETURN(weights.token_outputs,
                       take("lm_head.weight", weights.token_inputs.sizes().vec()));
    }
    return weights;
  }

  std::unique_ptr<Backbone> Build(const TensorMap& weights, Compute compute) const override {
    return std::make_unique<Gpt2>(config_, weights, compute);
  }

 private:
  static constexpr int64_t kAny = -1;

  Config config_;
  std::map<std::string, std::vector<int64_t>> shapes_;
  std::vector<std::string> linear_layers_;
};

absl::StatusOr<Activation> ActivationNamed(const std::string& name) {
  if (name == "gelu_new" || name == "gelu_pytorch_tanh") {
    return +[](const at::Tensor& x) { return at::gelu(x, "tanh"); };
  }
  if (name == "gelu") return +[](const at::Tensor& x) { return at::gelu(x); };
  if (name == "relu") return +[](const at::Tensor& x) { return x.relu_(); };
  return absl::UnimplementedError(
      absl::StrCat("the base model's activation \"", name, "\" is not supported"));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Architecture>> ParseGpt2(const nlohmann::json& config) {
  if (!config.value("scale_attn_weights", true) ||
      config.value("scale_attn_by_inverse_layer_idx", false)) {
    return absl::UnimplementedError(
        "the base model changes scale_attn_weights or scale_attn_by_inverse_layer_idx, which is "
        "not supported");
  }
  Config parsed = {.layers = config.at("n_layer"),
                   .width = config.at("n_embd"),
                   .heads = config.at("n_head"),
                   .context = config.at("n_positions"),
                   .epsilon = config.value("layer_norm_epsilon", 1e-5)};
  const nlohmann::json inner = config.value("n_inner", nlohmann::json());
  parsed.mlp_width = inner.is_null() ? 4 * parsed.width : inner.get<int64_t>();
  ASSIGN_OR_RETURN(parsed.activation,
                   ActivationNamed(config.value("activation_function", "gelu_new")));
  if (parsed.layers <= 0 || parsed.width <= 0 || parsed.heads <= 0 ||
      parsed.width % parsed.heads != 0) {
    return absl::InvalidArgumentError(
        "the base model's config.json has an impossible n_layer, n_embd or n_head");
  }
  return std::make_unique<Gpt2Architecture>(parsed);
}

}  // namespace tabgen
