#include "worker/engine/kernels/tree_attention.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "worker/engine/kernels/lanes.h"

namespace tabgen::kernels {
namespace {

static_assert(kHeadWidthMultiple == kMostLanes);

// Nodes are taken together until their paths are this long, so that one long loop takes all their
// exponentials, and no load waits for the store before it.
constexpr size_t kStepsAtOnce = 96;
// How many steps along the paths ahead keys and values are fetched.
constexpr size_t kAhead = 24;

// kWidth is the head width where that is worth fixing at compile time, and otherwise 0.
template <typename Lanes, typename T, int64_t kWidth>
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
      Blend(Values() + head.key, path, weights, scale,
            output + node * queries_width() + head.query);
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
    std::vector<float> by_score;
    ForEachHead([&](int64_t node, Head head, Path path, const float* weights, float scale) {
      const T* incoming = output_gradient + node * queries_width() + head.query;
      if (by_score.size() < path.padded.size()) by_score.resize(path.padded.size());
      Quad sums = {};
      for (size_t i = 0; i < path.padded.size(); i += 4) {
        const Quad by_weight = Dots(incoming, Values() + head.key, &path.padded[i]);
        Store(by_weight, &by_score[i]);
        sums += Load<Quad>(weights + i) * by_weight;
      }
      const float mean = Sum(sums) * scale;
      for (size_t i = 0; i < path.padded.size(); i += 4) {
        Store(Load<Quad>(weights + i) * (Load<Quad>(&by_score[i]) - mean), &by_score[i]);
      }
      Blend(Keys() + head.key, path, by_score.data(), scale_ * scale,
            gradient + node * stride + head.query);
      Spread(Query(node) + head.query, path, by_score.data(), scale_ * scale, by_keys + head.key,
             stride);
      Spread(incoming, path, weights, scale, by_values + head.key, stride);
    });
  }

 private:
  static constexpr int64_t kVectors = kMostLanes / kLanes<Lanes>;

  // A node and its ancestors.
  struct Path {
    // Filled up to whole quads with the node itself, which gets no weight there.
    std::span<const int32_t> padded;
    size_t length;
  };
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
  const T* Keys() const { return static_cast<const T*>(attention_.keys); }
  const T* Values() const { return static_cast<const T*>(attention_.values); }
  // `rows` is a column of the keys or the values.
  Lanes RowOf(const T* rows, int32_t node) const {
    return Load<Lanes>(rows + node * attention_.key_value_stride);
  }

  // Calls visit(first column) for each vector of a head.
  template <typename Visit>
  void ForEachVector(Visit visit) const {
    for (int64_t at = 0; at < width(); at += kMostLanes) {
#pragma GCC unroll 4
      for (int64_t v = 0; v < kVectors; ++v) visit(at + v * kLanes<Lanes>);
    }
  }

  // The products of `x` with the rows of four nodes.
  Quad Dots(const T* x, const T* rows, const int32_t* nodes) const {
    std::array<Lanes, 4> sums = {};
    ForEachVector([&](int64_t at) {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) sums[i] += Load<Lanes>(x + at) * RowOf(rows + at, nodes[i]);
    });
    return Sums(sums);
  }

  // Writes the weighted sum of the path's rows.
  template <typename Out>
  void Blend(const T* rows, Path path, const float* weights, float scale, Out* output) const {
    for (int64_t at = 0; at < width(); at += kMostLanes) {
      // Two sums for each vector, so that a step need not wait for the one before.
      std::array<std::array<Lanes, 2>, kVectors> sums = {};
      for (size_t i = 0; i < path.length; i += 2) {
#pragma GCC unroll 8
        for (int64_t j = 0; j < 2 * kVectors; ++j) {
          sums[j / 2][j % 2] +=
              weights[i + j % 2] * RowOf(rows + at + j / 2 * kLanes<Lanes>, path.padded[i + j % 2]);
        }
      }
#pragma GCC unroll 4
      for (int64_t v = 0; v < kVectors; ++v) {
        Store((sums[v][0] + sums[v][1]) * scale, output + at + v * kLanes<Lanes>);
      }
    }
  }

  // Adds `x`, weighted, to each of the path's rows.
  void Spread(const T* x, Path path, const float* weights, float scale, float* rows,
              int64_t stride) const {
    for (size_t i = 0; i < path.length; ++i) {
      float* row = rows + path.padded[i] * stride;
      const float weight = weights[i] * scale;
      ForEachVector([&](int64_t at) {
        Store(Load<Lanes>(row + at) + weight * Load<Lanes>(x + at), row + at);
      });
    }
  }

  // Calls visit(node's index, head, path, weights, 1 / sum of the weights).
  template <typename Visit>
  void ForEachHead(Visit visit) {
    FindPaths();
    for (int64_t first = 0, end = 0; first < attention_.node_count; first = end) {
      while (end < attention_.node_count && path_ends_[end] - path_ends_[first] < kStepsAtOnce) {
        ++end;
      }
      FindWeights(first, end);
      const float* weights = weights_.data();
      for (int64_t i = first; i < end; ++i) {
        const Path path = PathOf(i);
        for (const Head head : heads_) {
          Quad sums = {};
          for (size_t j = 0; j < path.padded.size(); j += 4) sums += Load<Quad>(weights + j);
          visit(i, head, path, weights, 1 / Sum(sums));
          weights += path.padded.size();
        }
      }
    }
  }

  Path PathOf(int64_t i) const {
    return {{&nodes_[path_ends_[i]], path_ends_[i + 1] - path_ends_[i]}, lengths_[i]};
  }

  void FindPaths() {
    for (int64_t i = 0; i < attention_.node_count; ++i) {
      const auto last = static_cast<int32_t>(attention_.first_node + i);
      for (int32_t node = last; node >= 0; node = attention_.parents[node]) nodes_.push_back(node);
      lengths_.push_back(nodes_.size() - path_ends_.back());
      while (nodes_.size() % 4 != 0) nodes_.push_back(last);
      path_ends_.push_back(nodes_.size());
    }
  }

  // While decoding, each ancestor lies in another part of a cache that is larger than the core's.
  void Prefetch(size_t step) const {
    if (attention_.first_node == 0 || step >= nodes_.size()) return;
    const int64_t row = nodes_[step] * attention_.key_value_stride;
    const int64_t end = heads_.back().key + width();
    for (int64_t column = heads_.front().key; column < end; column += 64 / sizeof(T)) {
      __builtin_prefetch(Keys() + row + column);
      __builtin_prefetch(Values() + row + column);
    }
  }

  void FindWeights(int64_t first, int64_t end) {
    // Added to the last quad's scores, by how many of them count.
    static constexpr float kOut = -1e30F;
    static constexpr std::array<float, 7> kPadding = {0, 0, 0, 0, kOut, kOut, kOut};

    const size_t size = (path_ends_[end] - path_ends_[first]) * heads_.size();
    weights_.resize((size + kMostLanes - 1) / kMostLanes * kMostLanes);
    float* scores = weights_.data();
    for (int64_t i = first; i < end; ++i) {
      const Path path = PathOf(i);
      const size_t steps = path.padded.size();
      for (size_t j = 0; j < steps; j += 4) {
        for (size_t k = j; k < j + 4; ++k) Prefetch(path_ends_[i] + k + kAhead);
        const Quad padding = Load<Quad>(&kPadding[4 - std::min<size_t>(4, path.length - j)]);
        for (float* score = scores + j; const Head head : heads_) {
          Store(Dots(Query(i) + head.query, Keys() + head.key, &path.padded[j]) + padding, score);
          score += steps;
        }
      }
      for (size_t head = 0; head < heads_.size(); ++head, scores += steps) {
        SubtractHighest(scores, steps);
      }
    }
    std::fill(weights_.begin() + size, weights_.end(), 0);
    // The floor keeps exp on its fast path, and the gradients clear of subnormal numbers.
    Transform(weights_.data(), std::ssize(weights_), [scale = scale_](float score) {
      return std::exp(scale * score < -40 ? -40 : scale * score);
    });
  }

  static void SubtractHighest(float* scores, size_t count) {
    const auto higher = [](Quad a, Quad b) { return a > b ? a : b; };
    Quad highest = Load<Quad>(scores);
    for (size_t i = 4; i < count; i += 4) highest = higher(highest, Load<Quad>(scores + i));
    highest = higher(highest, __builtin_shufflevector(highest, highest, 2, 3, 0, 1));
    highest = higher(highest, __builtin_shufflevector(highest, highest, 1, 0, 3, 2));
    for (size_t i = 0; i < count; i += 4) Store(Load<Quad>(scores + i) - highest, scores + i);
  }

  TreeAttention attention_;
  float scale_;
  // This thread's.
  std::vector<Head> heads_;
  // The nodes' paths, one after another.
  std::vector<int32_t> nodes_;
  std::vector<size_t> path_ends_ = {0};
  std::vector<size_t> lengths_;
  // For each current node, each head and each step of the path.
  std::vector<float> weights_;
};

// Calls use(kernel, T{}) with the kernel for the processor, the operands' type T and head width.
template <typename Use>
void WithKernel(const TreeAttention& attention, int64_t begin_head, int64_t end_head, Use use) {
  WithLanesAndType(attention.bf16, [&]<typename Lanes, typename T>(Lanes /*lanes*/, T type) {
    if (attention.head_width == kMostLanes) {
      use(Kernel<Lanes, T, kMostLanes>(attention, begin_head, end_head), type);
    } else {
      use(Kernel<Lanes, T, 0>(attention, begin_head, end_head), type);
    }
  });
}

}  // namespace

void TreeAttentionForward(const TreeAttention& attention, int64_t begin_head, int64_t end_head,
                          void* output) {
  WithKernel(attention, begin_head, end_head,
             [&]<typename T>(auto kernel, T /*type*/) { kernel.Forward(static_cast<T*>(output)); });
}

void TreeAttentionBackward(const TreeAttention& attention, int64_t begin_head, int64_t end_head,
                           const void* output_gradient, float* gradient) {
  WithKernel(attention, begin_head, end_head, [&]<typename T>(auto kernel, T /*type*/) {
    kernel.Backward(static_cast<const T*>(output_gradient), gradient);
  });
}

}  // namespace tabgen::kernels
