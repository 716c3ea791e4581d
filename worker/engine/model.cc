#include "worker/engine/model.h"

#include <map>
#include <numeric>

#include "core/status_macros.h"
#include "worker/engine/backbone_weights.h"
#include "worker/engine/network.h"
#include "worker/engine/safetensors.h"
#include "worker/engine/small_decoder.h"
#include "worker/engine/small_network.h"

namespace tabgen {
namespace {

class NetworkDecoder final : public Decoder {
 public:
  NetworkDecoder(std::shared_ptr<const Network> network, double temperature)
      : network_(std::move(network)), temperature_(temperature) {}

  std::span<const Prediction> Step(std::span<const Prefix> prefixes) override {
    const c10::InferenceMode inference;
    predictions_.resize(prefixes.size());
    std::vector<int32_t> rows(prefixes.size());
    for (size_t i = 0; i < prefixes.size(); ++i) {
      predictions_[i].node = tree_.Add(prefixes[i]);
      rows[i] = predictions_[i].node - first_;
    }
    tree_.Seal(first_);
    std::vector<int32_t> wanted;
    if (AreFew(rows.size(), tree_.size() - first_)) {
      wanted = rows;
      std::iota(rows.begin(), rows.end(), 0);
    }
    Predict(network_->Encode(tree_, first_, attention_, /*dropout=*/{}, wanted), rows);
    // Steps of 2^k nodes would put all of a row's keys into one set of the processor's cache.
    tree_.AddGap();
    first_ = tree_.size();
    return predictions_;
  }

  int32_t Pass(Prefix prefix) override { return tree_.Add(prefix); }

  void Reset() override {
    tree_.Clear();
    first_ = 0;
  }

 private:
  // Routes the outputs to their slots' heads. `rows` has each prediction's among them.
  void Predict(const NodeStates& outputs, std::span<const int32_t> rows) {
    const int64_t count = outputs.vectors.size(0);
    std::vector<bool> is_routed(count);
    std::map<int32_t, std::vector<int32_t>> rows_of_slot;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (is_routed[rows[i]]) continue;
      is_routed[rows[i]] = true;
      rows_of_slot[tree_.next_slots()[predictions_[i].node]].push_back(rows[i]);
    }

    outputs_.clear();
    std::vector<std::span<const float>> of_row(count);
    for (const auto& [slot, own] : rows_of_slot) {
      // Selecting is a waste where all are wanted, as they mostly are in the compact encoding.
      const bool is_all = PaddedLength(std::ssize(own)) >= count;
      at::Tensor logits = network_->layers().Logits(
          slot, is_all ? outputs : outputs.Select(Indices(own, outputs.vectors.device())));
      if (temperature_ != 1) logits /= temperature_;
      const at::Tensor& output = outputs_.emplace_back(logits.softmax(1).cpu());
      const std::span<const float> all(output.const_data_ptr<float>(), output.numel());
      const int64_t size = output.size(1);
      for (int32_t i = 0; i < std::ssize(own); ++i) {
        of_row[own[i]] = all.subspan((is_all ? own[i] : i) * size, size);
      }
    }
    for (size_t i = 0; i < rows.size(); ++i) predictions_[i].probabilities = of_row[rows[i]];
  }

  std::shared_ptr<const Network> network_;
  double temperature_;
  PrefixTree tree_;
  // The first node that the backbone has not seen.
  int32_t first_ = 0;
  CachedAttention attention_{tree_};
  // The memory that the predictions point into.
  std::vector<at::Tensor> outputs_;
  std::vector<Prediction> predictions_;
};

// Takes a step in each slot, in which libtorch throws if any shapes do not go together.
void TryEachSlot(const Model& model) {
  const std::vector<int64_t> counts = model.SymbolCounts();
  std::vector<Prefix> prefixes;
  prefixes.reserve(counts.size());
  for (int32_t slot = 0; slot < std::ssize(counts); ++slot) prefixes.push_back({.next_slot = slot});
  const std::unique_ptr<Decoder> decoder = model.NewDecoder();
  for (size_t slot = 0; const Prediction& prediction : decoder->Step(prefixes)) {
    TORCH_CHECK(std::ssize(prediction.probabilities) == counts[slot++], "a head is misshapen");
  }
}

}  // namespace

absl::StatusOr<Model> Model::Load(std::string_view backbone_config, std::string_view weights,
                                  Compute compute, double temperature) {
  ASSIGN_OR_RETURN(const Architecture architecture, ParseArchitecture(backbone_config));
  ASSIGN_OR_RETURN(TensorFile file, ParseSafetensors(weights));
  RETURN_IF_ERROR(CheckBackboneWeights(architecture, file.tensors));
  for (auto& [name, tensor] : file.tensors) tensor = tensor.to(DeviceOf(compute));
  try {
    Model model(std::make_shared<Network>(architecture, file.tensors, compute), temperature);
    if (!compute.on_gpu()) model.small_ = MakeSmallNetwork(architecture, file.tensors, temperature);
    TryEachSlot(model);
    return model;
  } catch (const c10::OutOfMemoryError&) {
    throw;
  } catch (const std::exception&) {
    return absl::DataLossError("the model's weights do not go together; train it again");
  }
}

std::vector<int64_t> Model::SymbolCounts() const {
  std::vector<int64_t> counts;
  counts.reserve(network_->layers().slot_count());
  for (int64_t slot = 0; slot < network_->layers().slot_count(); ++slot) {
    counts.push_back(network_->layers().SymbolCount(slot));
  }
  return counts;
}

std::unique_ptr<Decoder> Model::NewDecoder() const {
  if (small_ != nullptr) return NewSmallDecoder(small_);
  return std::make_unique<NetworkDecoder>(network_, temperature_);
}

}  // namespace tabgen
