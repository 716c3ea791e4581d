#include "worker/engine/model.h"

#include <map>

#include "core/status_macros.h"
#include "worker/engine/network.h"
#include "worker/engine/safetensors.h"

namespace tabgen {
namespace {

class NetworkDecoder final : public Decoder {
 public:
  explicit NetworkDecoder(std::shared_ptr<const Network> network) : network_(std::move(network)) {}

  std::span<const Prediction> Step(std::span<const Prefix> prefixes) override {
    const c10::InferenceMode inference;
    const int32_t first = tree_.size();
    predictions_.resize(prefixes.size());
    for (size_t i = 0; i < prefixes.size(); ++i) predictions_[i].node = tree_.Add(prefixes[i]);
    const int32_t count = tree_.size() - first;
    tree_.Seal(first);

    const auto of_node = Probabilities(network_->Encode(tree_, first, attention_),
                                       std::span(tree_.next_slots()).subspan(first, count));
    for (Prediction& prediction : predictions_) {
      prediction.probabilities = of_node[prediction.node - first];
    }
    return predictions_;
  }

  void Reset() override { tree_.Clear(); }

 private:
  // Routes each row of `encoding` to the expert that `slots` names.
  std::vector<std::span<const float>> Probabilities(const Encoding& encoding,
                                                    std::span<const int32_t> slots) {
    std::map<int32_t, std::vector<int32_t>> rows_of_slot;
    for (int32_t row = 0; row < std::ssize(slots); ++row) rows_of_slot[slots[row]].push_back(row);

    outputs_.clear();
    std::vector<std::span<const float>> probabilities(slots.size());
    for (const auto& [slot, rows] : rows_of_slot) {
      const auto [hidden, scores] = rows_of_slot.size() == 1
                                        ? encoding
                                        : encoding.Select(Indices(rows, encoding.hidden.device()));
      const at::Tensor& output =
          outputs_.emplace_back(network_->expert(slot).Logits(hidden, scores).softmax(1).cpu());
      const std::span<const float> all(output.const_data_ptr<float>(), output.numel());
      const int64_t size = output.size(1);
      for (size_t i = 0; i < rows.size(); ++i) probabilities[rows[i]] = all.subspan(i * size, size);
    }
    return probabilities;
  }

  std::shared_ptr<const Network> network_;
  PrefixTree tree_;
  CachedAttention attention_{tree_};
  // The memory that the predictions point into.
  std::vector<at::Tensor> outputs_;
  std::vector<Prediction> predictions_;
};

}  // namespace

absl::StatusOr<Model> Model::Load(std::string_view backbone_config, std::string_view weights,
                                  Compute compute) {
  ASSIGN_OR_RETURN(const auto architecture, ParseArchitecture(backbone_config));
  ASSIGN_OR_RETURN(TensorFile file, ParseSafetensors(weights));
  for (auto& [name, tensor] : file.tensors) tensor = tensor.to(DeviceOf(compute));
  return Model(std::make_shared<Network>(*architecture, file.tensors, compute));
}

std::unique_ptr<Decoder> Model::NewDecoder() const {
  return std::make_unique<NetworkDecoder>(network_);
}

}  // namespace tabgen
