// A decoder-only transformer's sizes and parts, and what a Hugging Face checkpoint calls them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "worker/engine/backbone_config.h"

namespace tabgen {

enum class Activation { kGelu, kGeluTanh, kRelu, kSilu };

// Several query heads may share a head of keys and values.
struct AttentionHeads {
  int64_t queries = 0;
  int64_t key_values = 0;
};

// How a family's checkpoints name and lay out their tensors. An empty name is a part that the
// family lacks.
struct CheckpointLayout {
  // Comes before all names but `token_outputs`, if the model was saved with its head.
  std::string prefix;
  std::string token_inputs;
  std::string token_outputs;
  std::string positions;
  std::string final_norm;

  // With a layer's number, this comes before the names below.
  std::string layers;
  std::string attention_norm;
  // One fused linear layer, or one each for queries, keys and values.
  std::vector<std::string> qkv;
  std::string attention_out;
  std::string mlp_norm;
  std::string mlp_gate;
  std::string mlp_in;
  std::string mlp_out;

  // Matrices are [out, in], and not [in, out] as in the engine.
  bool transposed = false;
  // The fused layer's outputs are grouped by head, and not into queries, keys and values.
  bool qkv_by_head = false;
};

struct LinearLayer {
  enum class Role { kQkv, kAttentionOut, kMlp };

  std::string name;
  Role role = Role::kQkv;
  int64_t inputs = 0;
  int64_t outputs = 0;
  bool has_bias = false;
};

// Tensors' shapes by their names.
using ShapeMap = std::map<std::string, std::vector<int64_t>>;

// A family is a function that fills this in from a config.json: see families/.
struct Architecture {
  BackboneShape shape() const;
  // The full name of one of the layout's names within a layer.
  std::string InLayer(int64_t layer, std::string_view part) const;
  std::vector<LinearLayer> LinearLayers() const;
  // All tensors between the token embeddings and the head, without the layout's prefix.
  ShapeMap TensorShapes() const;

  int64_t layers = 0;
  int64_t width = 0;
  AttentionHeads heads;
  int64_t head_width = 0;
  int64_t mlp_width = 0;
  int64_t context = 0;
  // The token that a text begins with.
  int32_t start_token = 0;

  Activation activation = Activation::kGelu;
  double epsilon = 0;
  // Norms only scale, and subtract no mean.
  bool rms_norm = false;
  bool attention_bias = true;
  bool mlp_bias = true;
  // Attention and the MLP both read a layer's input.
  bool parallel_residual = false;
  // Radians a position, for each pair of a head's units that is rotated. Empty if positions are
  // learned.
  std::vector<float> rotary_frequencies;

  CheckpointLayout layout;
};

// `config` is the text of a config.json. What is not supported is refused by name.
absl::StatusOr<Architecture> ParseArchitecture(std::string_view config);

}  // namespace tabgen
