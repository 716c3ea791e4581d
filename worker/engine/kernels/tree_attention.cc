#include "worker/engine/kernels/tree_attention.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "worker/engine/kernels/lanes.h"

namespace tabgen::kernels {
namespace {

static_assert(kHeadWidthMultiple == kLanes);

// The weights of this many nodes are found together, so that one long loop takes all their
// exponentials, and no load waits for the store before it.
constexpr int64_t kNodesAtOnce = 8;
// How many nodes ahead keys and values are fetched.
constexpr int64_t kAhead = 2;

// kWidth is the head width where that is worth fixing at compile time, and otherwise 0.
template <typename T, int64_t kWidth>
class Kernel {
 public:
  Kernel(const TreeAttention& attention, int64_t begin_head, int64_t end_head)
      : attention_(attention), scale_(1 / std::sqrt(static_cast<float>(width()))) {
    for (int64_t head = begin_head * attention.group; head < end_head * attention.group; ++head) {
      heads_.push_back({head * width(), head / attention.group * width()});
    }
  }

  void Forward(T* output) {
    ForEachHead([&](int64_t node, Head head, Path path, const float* weights, float scale) {
      for (int64_t at = 0; at < width(); at += kLanes) {
        Lanes sum = {};
        for (size_t i = 0; i < path.size(); ++i) {
          sum += weights[i] * Load(Value(path[i]) + head.key + at);
        }
        Store(sum * scale, output + node * queries_width() + head.query + at);
      }
    });
  }

  void Backward(const T* output_gradient, float* gradient) {
    const int64_t stride = queries_width() + 2 * keys_width();
    float* const by_keys = gradient + queries_width();
    float* const by_values = by_keys + keys_width();
    for (int64_t node = 0; node < attention_.node_count; ++node) {
      for (float* row : {by_keys + node * stride, by_values + node * stride}) {
        std::fill(row + heads_.front().key, row + heads_.back().key + width(), 0);
      }
    }
    std::vector<float> by_weight;
    ForEachHead([&](int64_t node, Head head, Path path, const float* weights, float scale) {
      const T* incoming = output_gradient + node * queries_width() + head.query;
      if (by_weight.size() < path.size()) by_weight.resize(path.size());
      float mean = 0;
      for (size_t i = 0; i < path.size(); ++i) {
        by_weight[i] = Dot(incoming, Value(path[i]) + head.key);
        mean += weights[i] * scale * by_weight[i];
      }
      for (int64_t at = 0; at < width(); at += kLanes) {
        const Lanes query = Load(Query(node) + head.query + at);
        const Lanes by_output = Load(incoming + at);
        const int64_t column = head.key + at;
        Lanes by_query = {};
        for (size_t i = 0; i < path.size(); ++i) {
          const float weight = weights[i] * scale;
          const float by_score = scale_ * weight * (by_weight[i] - mean);
          float* by_key = by_keys + path[i] * stride + column;
          float* by_value = by_values + path[i] * stride + column;
          by_query += by_score * Load(Key(path[i]) + column);
          Store(Load(by_key) + by_score * query, by_key);
          Store(Load(by_value) + weight * by_output, by_value);
        }
        Store(by_query, gradient + node * stride + head.query + at);
      }
    });
  }

 private:
  // A node and its ancestors.
  using Path = std::span<const int32_t>;
  // A query head's first column among the queries, and among the keys or the values.
  struct Head {
    int64_t query;
    int64_t key;
  };

  int64_t width() const { return kWidth > 0 ? kWidth : attention_.head_width; }
  int64_t keys_width() const { return attention_.heads * width(); }
  int64_t queries_width() const { return attention_.group * keys_width(); }

  const T* Query(int64_t index) const {
    return static_cast<const T*>(attention_.queries) + index * attention_.query_stride;
  }
  const T* Key(int64_t node) const {
    return static_cast<const T*>(attention_.keys) + node * attention_.key_value_stride;
  }
  const T* Value(int64_t node) const {
    return static_cast<const T*>(attention_.values) + node * attention_.key_value_stride;
  }

  float Dot(const T* a, const T* b) const {
    Lanes sum = {};
    for (int64_t at = 0; at < width(); at += kLanes) sum += Load(a + at) * Load(b + at);
    return Sum(sum);
  }

  // Calls visit(node's index, head, path, weights, 1 / sum of the weights).
  template <typename Visit>
  void ForEachHead(Visit visit) {
    FindPaths();
    for (int64_t first = 0; first < attention_.node_count; first += kNodesAtOnce) {
      const int64_t count = std::min(kNodesAtOnce, attention_.node_count - first);
      FindWeights(first, count);
      const float* weights = weights_.data();
      for (int64_t i = 0; i < count; ++i) {
        const Path path = PathOf(first + i);
        for (const Head head : heads_) {
          float sum = 0;
          for (size_t j = 0; j < path.size(); ++j) sum += weights[j];
          visit(first + i, head, path, weights, 1 / sum);
          weights += path.size();
        }
      }
    }
  }

  Path PathOf(int64_t i) const {
    return {&nodes_[path_ends_[i]], path_ends_[i + 1] - path_ends_[i]};
  }

  void FindPaths() {
    for (int64_t i = 0; i < attention_.node_count; ++i) {
      for (auto node = static_cast<int32_t>(attention_.first_node + i); node >= 0;
           node = attention_.parents[node]) {
        nodes_.push_back(node);
      }
      path_ends_.push_back(nodes_.size());
    }
  }

  // While decoding, each ancestor lies in another part of a cache that is larger than the core's.
  void Prefetch(Path path) const {
    constexpr int64_t kLine = 64 / sizeof(T);
    const int64_t end = heads_.back().key + width();
    for (const int32_t node : path) {
      for (int64_t column = heads_.front().key; column < end; column += kLine) {
        __builtin_prefetch(Key(node) + column);
        __builtin_prefetch(Value(node) + column);
      }
    }
  }

  void FindWeights(int64_t first, int64_t count) {
    const size_t size = (path_ends_[first + count] - path_ends_[first]) * heads_.size();
    weights_.resize((size + kLanes - 1) / kLanes * kLanes);
    float* scores = weights_.data();
    for (int64_t i = first; i < first + count; ++i) {
      if (attention_.first_node > 0 && i + kAhead < attention_.node_count)
        Prefetch(PathOf(i + kAhead));
      const Path path = PathOf(i);
      for (const Head head : heads_) {
        float highest = std::numeric_limits<float>::lowest();
        for (size_t j = 0; j < path.size(); ++j) {
          scores[j] = Dot(Query(i) + head.query, Key(path[j]) + head.key);
          highest = std::max(highest, scores[j]);
        }
        for (size_t j = 0; j < path.size(); ++j) scores[j] -= highest;
        scores += path.size();
      }
    }
    std::fill(weights_.begin() + size, weights_.end(), 0);
    // The floor keeps exp on its fast path.
    Transform(weights_.data(), std::ssize(weights_), [scale = scale_](float score) {
      return std::exp(scale * score < -60 ? -60 : scale * score);
    });
  }

  TreeAttention attention_;
  float scale_;
  // This thread's.
  std::vector<Head> heads_;
  // The nodes' paths, one after another.
  std::vector<int32_t> nodes_;
  std::vector<size_t> path_ends_ = {0};
  // For each current node, each head and each node of the path.
  std::vector<float> weights_;
};

// Calls use(kernel, T{}) with the kernel for the operands' type T and head width.
template <typename Use>
void WithKernel(const TreeAttention& attention, int64_t begin_head, int64_t end_head, Use use) {
  const auto with_type = [&]<typename T>(T type) {
    if (attention.head_width == kLanes) {
      use(Kernel<T, kLanes>(attention, begin_head, end_head), type);
    } else {
      use(Kernel<T, 0>(attention, begin_head, end_head), type);
    }
  };
  attention.bf16 ? with_type(Bf16{}) : with_type(float{});
}

}  // namespace

TABGEN_TARGET_CLONES void TreeAttentionForward(const TreeAttention& attention, int64_t begin_head,
                                               int64_t end_head, void* output) {
  WithKernel(attention, begin_head, end_head,
             [&]<typename T>(auto kernel, T /*type*/) { kernel.Forward(static_cast<T*>(output)); });
}

TABGEN_TARGET_CLONES void TreeAttentionBackward(const TreeAttention& attention, int64_t begin_head,
                                                int64_t end_head, const void* output_gradient,
                                                float* gradient) {
  WithKernel(attention, begin_head, end_head, [&]<typename T>(auto kernel, T /*type*/) {
    kernel.Backward(static_cast<const T*>(output_gradient), gradient);
  });
}

}  // namespace tabgen::kernels
