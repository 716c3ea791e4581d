#include "worker/engine/architecture.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"

#include "core/status_macros.h"
#include "worker/engine/families/family.h"

namespace tabgen {
namespace {

constexpr int64_t kMostLayers = 1000;

absl::StatusOr<Architecture> ParseFamily(const nlohmann::json& config) {
  using Parser = absl::StatusOr<Architecture> (*)(const nlohmann::json&);
  const std::map<std::string, Parser> families = {
      {"gpt2", ParseGpt2},
      {"gpt_neox", ParseGptNeoX},
      {"llama", ParseLlama},
  };
  const auto type = config.at("model_type").get<std::string>();
  if (families.contains(type)) return families.at(type)(config);
  const auto name = [](std::string* out, const auto& family) { out->append(family.first); };
  return absl::UnimplementedError(
      absl::StrCat("the base model's architecture \"", type,
                   "\" is not supported; use one of: ", absl::StrJoin(families, ", ", name)));
}

}  // namespace

BackboneShape Architecture::shape() const {
  BackboneShape shape = {.layers = layers,
                         .width = width,
                         .key_value_width = heads.key_values * head_width,
                         .context = context};
  for (const LinearLayer& layer : LinearLayers()) {
    shape.matrix_weights += layer.inputs * layer.outputs;
  }
  return shape;
}

std::string Architecture::InLayer(int64_t layer, std::string_view part) const {
  return absl::StrCat(layout.layers, ".", layer, ".", part);
}

std::vector<LinearLayer> Architecture::LinearLayers() const {
  using enum LinearLayer::Role;
  const int64_t queries = heads.queries * head_width;
  const int64_t keys = heads.key_values * head_width;
  const std::vector<int64_t> qkv_outputs =
      layout.qkv.size() == 1 ? std::vector{queries + 2 * keys} : std::vector{queries, keys, keys};
  std::vector<LinearLayer> all;
  for (int64_t i = 0; i < layers; ++i) {
    for (size_t part = 0; part < layout.qkv.size(); ++part) {
      all.push_back({InLayer(i, layout.qkv[part]), kQkv, width, qkv_outputs[part], attention_bias});
    }
    all.push_back(
        {InLayer(i, layout.attention_out), kAttentionOut, queries, width, attention_bias});
    if (!layout.mlp_gate.empty()) {
      all.push_back({InLayer(i, layout.mlp_gate), kMlp, width, mlp_width, mlp_bias});
    }
    all.push_back({InLayer(i, layout.mlp_in), kMlp, width, mlp_width, mlp_bias});
    all.push_back({InLayer(i, layout.mlp_out), kMlp, mlp_width, width, mlp_bias});
  }
  return all;
}

ShapeMap Architecture::TensorShapes() const {
  ShapeMap shapes;
  for (const LinearLayer& layer : LinearLayers()) {
    shapes[layer.name + ".weight"] = {layer.inputs, layer.outputs};
    if (layer.has_bias) shapes[layer.name + ".bias"] = {layer.outputs};
  }
  const auto add_norm = [&](const std::string& name) {
    shapes[name + ".weight"] = {width};
    if (!rms_norm) shapes[name + ".bias"] = {width};
  };
  for (int64_t i = 0; i < layers; ++i) {
    add_norm(InLayer(i, layout.attention_norm));
    add_norm(InLayer(i, layout.mlp_norm));
  }
  add_norm(layout.final_norm);
  if (!layout.positions.empty()) shapes[layout.positions + ".weight"] = {context, width};
  return shapes;
}

absl::StatusOr<Architecture> ParseArchitecture(std::string_view config) {
  try {
    const auto json = nlohmann::json::parse(config);
    ASSIGN_OR_RETURN(Architecture architecture, ParseFamily(json));
    if (!Setting(json, "quantization_config", nlohmann::json()).is_null()) {
      return Unsupported("quantization_config");
    }
    if (architecture.layers > kMostLayers || architecture.head_width == 0 ||
        architecture.heads.queries % architecture.heads.key_values != 0) {
      return absl::InvalidArgumentError(
          "the base model's config.json has an impossible number of layers or heads");
    }
    architecture.start_token = Setting(json, "bos_token_id", 0);
    return architecture;
  } catch (const std::exception& error) {
    return absl::InvalidArgumentError(
        absl::StrCat("the base model's config.json cannot be read: ", error.what()));
  }
}

absl::StatusOr<BackboneShape> ReadBackboneShape(std::string_view config) {
  ASSIGN_OR_RETURN(const Architecture architecture, ParseArchitecture(config));
  return architecture.shape();
}

std::string SmallBackboneConfig(int64_t layers, int64_t width, int64_t context, bool shares_keys) {
  const nlohmann::json config = {{"model_type", "gpt2"},   {"n_layer", layers},
                                 {"n_embd", width},        {"n_head", width / 16},
                                 {"n_positions", context}, {"activation_function", "relu"},
                                 {"n_inner", 2 * width},   {"multi_query", shares_keys}};
  return config.dump();
}

}  // namespace tabgen
