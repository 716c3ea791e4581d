#include "worker/engine/small_decoder.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "worker/engine/kernels/row_sum.h"
#include "worker/engine/prefix_pool.h"
#include "worker/engine/small_network.h"

namespace tabgen {
namespace {

constexpr size_t kTileNodes = 48;
// These rows' keys and values mostly stay in the core's cache.
constexpr size_t kBestRows = 128;

// The first `size` entries of `buffer`, which only ever grows, and so is rarely cleared.
template <typename T>
std::span<T> Scratch(std::vector<T>& buffer, size_t size) {
  if (buffer.size() < size) buffer.resize(size);
  return {buffer.data(), size};
}

// For each node.
int64_t CachedBytes(const SmallNetwork& network) {
  const int64_t keys_and_values = network.layers.front().qkv.stride() - network.width;
  return std::ssize(network.layers) * keys_and_values * int64_t{sizeof(int16_t)};
}

class SmallDecoder final : public Decoder {
 public:
  explicit SmallDecoder(std::shared_ptr<const SmallNetwork> network)
      : network_(std::move(network)),
        pool_(CachedBytes(*network_)),
        last_walks_(network_->experts.size()) {
    for (const SmallNetwork::Layer& layer : network_->layers) {
      attention_.emplace_back(layer.attention);
    }
  }

  std::span<const Prediction> Step(std::span<const Prefix> prefixes) override {
    pool_.BeginStep();
    predictions_.resize(prefixes.size());
    for (size_t i = 0; i < prefixes.size(); ++i) predictions_[i].node = pool_.Add(prefixes[i]);
    Scratch(links_, pool_.size());

    const std::span<int32_t> nodes = pool_.new_nodes();
    const auto slot_of = [&](int32_t node) { return pool_[node].prefix.next_slot; };
    if (!std::ranges::is_sorted(nodes, {}, slot_of)) std::ranges::sort(nodes, {}, slot_of);
    int64_t size = 0;
    for (const int32_t node : nodes) size += ExpertOf(node).head.stride();
    float* outputs = Scratch(outputs_, size).data();
    for (size_t i = 0; i < nodes.size(); i += kTileNodes) {
      const std::span<const int32_t> tile =
          nodes.subspan(i, std::min(kTileNodes, nodes.size() - i));
      FindPaths(tile);
      outputs = Predict(tile, Encode(Embed(tile)), outputs);
    }
    for (auto& [node, probabilities] : predictions_) probabilities = pool_[node].probabilities;
    return predictions_;
  }

  size_t best_rows() const override { return kBestRows; }

  void Reset() override { pool_.Reset(); }

 private:
  // The choice that led to a node. Paths are walked over these, since they are small.
  struct Link {
    static constexpr int32_t kNoNumber = -1;

    int32_t parent = Prefix::kNoParent;
    // Only of a slot that has numbers.
    int32_t slot = kNoNumber;
    float score = 0;
  };

  const SmallNetwork::Expert& ExpertOf(int32_t node) const {
    return network_->experts[pool_[node].prefix.next_slot];
  }

  const float* RowOf(const std::vector<float>& matrix, int64_t row) const {
    return &matrix[row * network_->width];
  }

  // Sets the nodes' links, and `paths_`.
  void FindPaths(std::span<const int32_t> tile) {
    paths_.edges.resize(1);
    for (const int32_t node : tile) {
      const Prefix prefix = pool_[node].prefix;
      Link& link = links_[node] = {.parent = prefix.parent};
      if (prefix.parent != Prefix::kNoParent && !ExpertOf(prefix.parent).scores.empty()) {
        link.slot = pool_[prefix.parent].prefix.next_slot;
        link.score = ExpertOf(prefix.parent).scores[prefix.symbol];
      }
      paths_.edges.push_back(paths_.edges.back() + pool_[node].depth + 1);
    }
    paths_.nodes.resize(paths_.edges.back());
    // All paths take a step at a time, so that their waits for memory overlap.
    for (size_t i = 0; i < tile.size(); ++i) paths_.nodes[paths_.edges[i]] = tile[i];
    for (int64_t step = 1, open = 1; open > 0; ++step) {
      open = 0;
      for (size_t i = 0; i < tile.size(); ++i) {
        const int64_t at = paths_.edges[i] + step;
        if (at >= paths_.edges[i + 1]) continue;
        paths_.nodes[at] = links_[paths_.nodes[at - 1]].parent;
        ++open;
      }
    }
  }

  // Returns the backbone's inputs [tile, width], and sets `shifts_`.
  std::span<float> Embed(std::span<const int32_t> tile) {
    const int64_t width = network_->width;
    const int64_t context = std::ssize(network_->positions) / width;
    const std::span<float> inputs = Scratch(x_, tile.size() * width);
    for (size_t i = 0; i < tile.size(); ++i) {
      const Prefix prefix = pool_[tile[i]].prefix;
      const int64_t depth = pool_[tile[i]].depth;
      kernels::WeightedRow* term = Scratch(terms_, depth + 3).data();
      *term++ = {RowOf(network_->slot_embeddings, prefix.next_slot)};
      // A sampled row's lists can make it longer than any that was trained on.
      *term++ = {RowOf(network_->positions, std::min(depth, context - 1))};
      if (depth > 0) *term++ = {RowOf(ExpertOf(prefix.parent).embeddings, prefix.symbol)};
      shifts_[i] = AddScores(std::span(paths_.nodes).subspan(paths_.edges[i], depth + 1), term);
      kernels::SumRows({terms_.data(), term}, inputs.subspan(i * width, width));
    }
    return inputs;
  }

  // Adds a term for the latest score of each slot on the path. Returns the regression on them.
  float AddScores(std::span<const int32_t> path, kernels::WeightedRow*& term) {
    const std::span<const float> regression = ExpertOf(path.front()).regression;
    const int64_t walk = ++walks_;
    float shift = 0;
    for (const int32_t step : path) {
      const auto& [parent, slot, score] = links_[step];
      if (slot == Link::kNoNumber || std::exchange(last_walks_[slot], walk) == walk) continue;
      *term++ = {RowOf(network_->score_embeddings, slot), score};
      if (!regression.empty()) shift += score * regression[slot];
    }
    return shift;
  }

  // The backbone, up to its final norm's gain. `x` [tile, width] is overwritten.
  const kernels::ShortRows& Encode(std::span<float> x) {
    const int64_t width = network_->width;
    const int64_t rows = std::ssize(x) / width;
    for (size_t i = 0; const SmallNetwork::Layer& layer : network_->layers) {
      const std::span<float> qkv = Scratch(wide_, rows * layer.qkv.stride());
      const std::span<float> heads = Scratch(heads_, x.size());
      shorts_.SetStandardised(x, width, network_->epsilon);
      layer.qkv.Apply(shorts_, qkv.data());
      attention_[i++].Attend(paths_, qkv.data(), heads.data());
      shorts_.Set(heads, width);
      layer.attention_out.AddTo(shorts_, x.data());

      const std::span<float> inner = Scratch(wide_, rows * layer.mlp_in.stride());
      shorts_.SetStandardised(x, width, network_->epsilon);
      layer.mlp_in.Apply(shorts_, inner.data());
      shorts_.SetRectified(inner, layer.mlp_in.stride());
      layer.mlp_out.AddTo(shorts_, x.data());
    }
    shorts_.SetStandardised(x, width, network_->epsilon);
    return shorts_;
  }

  // Writes a row of its head's stride for each node, and returns the end of those.
  float* Predict(std::span<const int32_t> tile, const kernels::ShortRows& hidden, float* outputs) {
    for (int64_t begin = 0, end = 0; begin < std::ssize(tile); begin = end) {
      const SmallNetwork::Expert& expert = ExpertOf(tile[begin]);
      while (end < std::ssize(tile) && &ExpertOf(tile[end]) == &expert) ++end;
      expert.head.Apply(hidden, begin, end, outputs);
      expert.softmax.Apply(std::span(shifts_).subspan(begin, end - begin), expert.head.stride(),
                           outputs);
      for (int64_t i = begin; i < end; ++i, outputs += expert.head.stride()) {
        pool_.Predicted(tile[i], std::span(outputs, expert.softmax.symbols()));
      }
    }
    return outputs;
  }

  std::shared_ptr<const SmallNetwork> network_;
  PrefixPool pool_;
  // For each node.
  std::vector<Link> links_;
  // For each layer.
  std::vector<kernels::ShortAttention> attention_;
  // For each slot, the number of the last walk that met it.
  std::vector<int64_t> last_walks_;
  int64_t walks_ = 0;

  // For one step.
  std::vector<float> outputs_;
  std::vector<Prediction> predictions_;

  // For one tile.
  kernels::Paths paths_;
  std::array<float, kTileNodes> shifts_ = {};
  std::vector<kernels::WeightedRow> terms_;
  std::vector<float> x_;
  std::vector<float> wide_;
  std::vector<float> heads_;
  kernels::ShortRows shorts_;
};

}  // namespace

std::unique_ptr<Decoder> NewSmallDecoder(std::shared_ptr<const SmallNetwork> network) {
  return std::make_unique<SmallDecoder>(std::move(network));
}

}  // namespace tabgen
