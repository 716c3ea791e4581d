#include "worker/engine/small_decoder.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "worker/engine/kernels/row_sum.h"
#include "worker/engine/small_network.h"

namespace tabgen {
namespace {

constexpr size_t kTileNodes = 48;

// The first `size` entries of `buffer`, which only ever grows, and so is rarely cleared.
template <typename T>
std::span<T> Scratch(std::vector<T>& buffer, size_t size) {
  if (buffer.size() < size) buffer.resize(size);
  return {buffer.data(), size};
}

class SmallDecoder final : public Decoder {
 public:
  explicit SmallDecoder(std::shared_ptr<const SmallNetwork> network)
      : network_(std::move(network)), last_walks_(network_->experts.size()) {
    for (const SmallNetwork::Layer& layer : network_->layers) {
      attention_.emplace_back(layer.attention);
    }
  }

  std::span<const Prediction> Step(std::span<const Prefix> prefixes) override {
    const int32_t first = tree_.size();
    predictions_.resize(prefixes.size());
    for (size_t i = 0; i < prefixes.size(); ++i) predictions_[i].node = tree_.Add(prefixes[i]);
    const std::span<int32_t> nodes = Scratch(nodes_, tree_.size() - first);
    tree_.Seal(first);
    // Steps of 2^k nodes would put all of a row's keys into one set of the processor's cache.
    tree_.AddGap();
    Scratch(links_, tree_.size());

    std::iota(nodes.begin(), nodes.end(), first);
    const auto slot_of = [&](int32_t node) { return tree_.next_slots()[node]; };
    if (!std::ranges::is_sorted(nodes, {}, slot_of)) std::ranges::sort(nodes, {}, slot_of);
    const std::span<int64_t> places = Scratch(places_, nodes.size());
    int64_t size = 0;
    for (const int32_t node : nodes) {
      places[node - first] = std::exchange(size, size + ExpertOf(node).head.stride());
    }
    const std::span<float> outputs = Scratch(outputs_, size);
    for (size_t i = 0; i < nodes.size(); i += kTileNodes) {
      const std::span<const int32_t> tile =
          nodes.subspan(i, std::min(kTileNodes, nodes.size() - i));
      Predict(tile, Encode(Embed(tile)), &outputs[places[tile.front() - first]]);
    }
    for (auto& [node, probabilities] : predictions_) {
      probabilities = outputs.subspan(places[node - first], ExpertOf(node).softmax.symbols());
    }
    return predictions_;
  }

  void Reset() override { tree_.Clear(); }

 private:
  // The choice that led to a node.
  struct Link {
    static constexpr int32_t kNoNumber = -1;

    int32_t parent = Prefix::kNoParent;
    // Only of a slot that has numbers.
    int32_t slot = kNoNumber;
    float score = 0;
  };

  const SmallNetwork::Expert& ExpertOf(int32_t node) const {
    return network_->experts[tree_.next_slots()[node]];
  }

  const float* RowOf(const std::vector<float>& matrix, int64_t row) const {
    return &matrix[row * network_->width];
  }

  // Returns the backbone's inputs [tile, width]. Also sets `paths_` and `shifts_`.
  std::span<float> Embed(std::span<const int32_t> tile) {
    const int64_t width = network_->width;
    const int64_t context = std::ssize(network_->positions) / width;
    paths_.edges.resize(1);
    for (const int32_t node : tile) {
      paths_.edges.push_back(paths_.edges.back() + tree_.depths()[node] + 1);
    }
    paths_.nodes.resize(paths_.edges.back());
    const std::span<float> inputs = Scratch(x_, tile.size() * width);
    for (size_t i = 0; i < tile.size(); ++i) {
      const int32_t node = tile[i];
      const int64_t depth = tree_.depths()[node];
      kernels::WeightedRow* term = Scratch(terms_, depth + 3).data();
      *term++ = {RowOf(network_->slot_embeddings, tree_.next_slots()[node])};
      // A sampled row's lists can make it longer than any that was trained on.
      *term++ = {RowOf(network_->positions, std::min(depth, context - 1))};
      Link& link = links_[node] = {.parent = tree_.parents()[node]};
      if (link.parent != Prefix::kNoParent) {
        const SmallNetwork::Expert& chooser = ExpertOf(link.parent);
        const int32_t symbol = tree_.symbols()[node];
        *term++ = {RowOf(chooser.embeddings, symbol)};
        if (!chooser.scores.empty()) {
          link.slot = tree_.next_slots()[link.parent];
          link.score = chooser.scores[symbol];
        }
      }
      shifts_[i] = Walk(node, &paths_.nodes[paths_.edges[i]], term);
      kernels::SumRows({terms_.data(), term}, inputs.subspan(i * width, width));
    }
    return inputs;
  }

  // Writes the node's path, and adds a term for the latest score of each slot on it. Returns the
  // regression on those scores.
  float Walk(int32_t node, int32_t* path, kernels::WeightedRow*& term) {
    const std::span<const float> regression = ExpertOf(node).regression;
    const int64_t walk = ++walks_;
    float shift = 0;
    for (int32_t step = node; step != Prefix::kNoParent; step = links_[step].parent) {
      *path++ = step;
      const auto [parent, slot, score] = links_[step];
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

  // Writes a row of its head's stride for each node.
  void Predict(std::span<const int32_t> tile, const kernels::ShortRows& hidden, float* outputs) {
    for (int64_t begin = 0, end = 0; begin < std::ssize(tile); begin = end) {
      const SmallNetwork::Expert& expert = ExpertOf(tile[begin]);
      while (end < std::ssize(tile) && &ExpertOf(tile[end]) == &expert) ++end;
      expert.head.Apply(hidden, begin, end, outputs);
      expert.softmax.Apply(std::span(shifts_).subspan(begin, end - begin), expert.head.stride(),
                           outputs);
      outputs += (end - begin) * expert.head.stride();
    }
  }

  std::shared_ptr<const SmallNetwork> network_;
  PrefixTree tree_;
  // For each node.
  std::vector<Link> links_;
  // For each layer.
  std::vector<kernels::ShortAttention> attention_;
  // For each slot, the number of the last walk that met it.
  std::vector<int64_t> last_walks_;
  int64_t walks_ = 0;

  // The step's new nodes in the order of their slots, and where in `outputs_` each one's row is.
  std::vector<int32_t> nodes_;
  std::vector<int64_t> places_;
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
