#include "worker/engine/kernels/tree_attention.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "worker/engine/kernels/target_clones.h"

namespace tabgen::kernels {
namespace {

// Loops of this fixed length become single vector instructions.
constexpr int64_t kLanes = kHeadWidthMultiple;
using Lanes = std::array<float, kLanes>;
using Bf16 = uint16_t;

float Load(float value) { return value; }
float Load(Bf16 value) { return std::bit_cast<float>(uint32_t{value} << 16); }
void Store(float value, float& target) { target = value; }
void Store(float value, Bf16& target) { target = (std::bit_cast<uint32_t>(value) + 0x8000) >> 16; }

template <typename T>
float Dot(const T* a, const T* b, int64_t width) {
  float sum = 0;
  for (int64_t block = 0; block < width; block += kLanes) {
#pragma omp simd reduction(+ : sum) simdlen(kLanes)
    for (int64_t i = 0; i < kLanes; ++i) sum += Load(a[block + i]) * Load(b[block + i]);
  }
  return sum;
}

template <typename T>
void AddScaled(float scale, const T* __restrict source, float* __restrict target) {
#pragma omp simd simdlen(kLanes)
  for (int64_t i = 0; i < kLanes; ++i) target[i] += scale * Load(source[i]);
}

// One node's attention weights over its path to the root, for a range of heads.
template <typename T>
class PathWeights {
 public:
  PathWeights(const TreeAttention& attention, int64_t begin_head, int64_t end_head)
      : attention_(attention), begin_head_(begin_head), end_head_(end_head) {}

  void Compute(int64_t index) {
    path_.clear();
    for (int64_t node = attention_.first_node + index; node >= 0; node = attention_.parents[node]) {
      path_.push_back(node);
    }
    const int64_t length = std::ssize(path_);
    const int64_t width = attention_.head_width;
    const int64_t padded = ((end_head_ - begin_head_) * length + kLanes - 1) / kLanes * kLanes;
    weights_.assign(padded, 0);

    for (int64_t head = begin_head_; head < end_head_; ++head) {
      float* scores = Of(head);
      for (int64_t i = 0; i < length; ++i) {
        scores[i] = scale() * Dot(Query(index) + head * width, Key(path_[i]) + head * width, width);
      }
      const float highest = *std::max_element(scores, scores + length);
      for (int64_t i = 0; i < length; ++i) scores[i] -= highest;
    }
    // All heads in one loop, which fills the vectors. The floor keeps exp on its fast path.
    for (float& weight : weights_) weight = std::exp(std::max(weight, -60.0F));
    for (int64_t head = begin_head_; head < end_head_; ++head) {
      float* weights = Of(head);
      float sum = 0;
      for (int64_t i = 0; i < length; ++i) sum += weights[i];
      for (int64_t i = 0; i < length; ++i) weights[i] /= sum;
    }
  }

  const std::vector<int64_t>& path() const { return path_; }
  float* Of(int64_t head) { return &weights_[(head - begin_head_) * path_.size()]; }
  float scale() const { return 1 / std::sqrt(static_cast<float>(attention_.head_width)); }

  const T* Query(int64_t index) const {
    return static_cast<const T*>(attention_.queries) + index * attention_.query_stride;
  }
  const T* Key(int64_t node) const {
    return static_cast<const T*>(attention_.keys) + node * attention_.key_value_stride;
  }
  const T* Value(int64_t node) const {
    return static_cast<const T*>(attention_.values) + node * attention_.key_value_stride;
  }

 private:
  TreeAttention attention_;
  int64_t begin_head_;
  int64_t end_head_;
  std::vector<int64_t> path_;
  std::vector<float> weights_;
};

template <typename T>
void Forward(const TreeAttention& attention, int64_t begin_head, int64_t end_head, T* output) {
  const int64_t width = attention.head_width;
  PathWeights<T> node(attention, begin_head, end_head);
  for (int64_t index = 0; index < attention.node_count; ++index) {
    node.Compute(index);
    T* out = output + index * attention.heads * width;
    for (int64_t head = begin_head; head < end_head; ++head) {
      for (int64_t at = head * width; at < (head + 1) * width; at += kLanes) {
        Lanes sum{};
        const float* weight = node.Of(head);
        for (const int64_t other : node.path()) {
          AddScaled(*weight++, node.Value(other) + at, sum.data());
        }
#pragma omp simd simdlen(kLanes)
        for (int64_t i = 0; i < kLanes; ++i) Store(sum[i], out[at + i]);
      }
    }
  }
}

template <typename T>
void Backward(const TreeAttention& attention, int64_t begin_head, int64_t end_head,
              const T* output_gradient, float* gradient) {
  const int64_t width = attention.head_width;
  const int64_t model_width = attention.heads * width;
  const auto gradient_of = [&](int64_t node, int64_t part) {
    return gradient + (3 * node + part) * model_width;
  };
  PathWeights<T> node(attention, begin_head, end_head);
  std::vector<float> weight_gradients;
  for (int64_t index = 0; index < attention.node_count; ++index) {
    node.Compute(index);
    const std::vector<int64_t>& path = node.path();
    weight_gradients.resize(path.size());
    const T* incoming = output_gradient + index * model_width;
    // Children come later, so nothing has been added to this node's gradient yet.
    for (int64_t part = 0; part < 3; ++part) {
      std::fill_n(gradient_of(index, part) + begin_head * width, (end_head - begin_head) * width, 0);
    }

    for (int64_t head = begin_head; head < end_head; ++head) {
      const float* weights = node.Of(head);
      float mean = 0;
      for (size_t i = 0; i < path.size(); ++i) {
        weight_gradients[i] =
            Dot(incoming + head * width, node.Value(path[i]) + head * width, width);
        mean += weights[i] * weight_gradients[i];
      }
      for (size_t i = 0; i < path.size(); ++i) {
        const float score_gradient = node.scale() * weights[i] * (weight_gradients[i] - mean);
        for (int64_t at = head * width; at < (head + 1) * width; at += kLanes) {
          AddScaled(score_gradient, node.Key(path[i]) + at, gradient_of(index, 0) + at);
          AddScaled(score_gradient, node.Query(index) + at, gradient_of(path[i], 1) + at);
          AddScaled(weights[i], incoming + at, gradient_of(path[i], 2) + at);
        }
      }
    }
  }
}

}  // namespace

TABGEN_TARGET_CLONES void TreeAttentionForward(const TreeAttention& attention, int64_t begin_head,
                                               int64_t end_head, void* output) {
  if (attention.bf16) {
    Forward(attention, begin_head, end_head, static_cast<Bf16*>(output));
  } else {
    Forward(attention, begin_head, end_head, static_cast<float*>(output));
  }
}

TABGEN_TARGET_CLONES void TreeAttentionBackward(const TreeAttention& attention, int64_t begin_head,
                                                int64_t end_head, const void* output_gradient,
                                                float* gradient) {
  if (attention.bf16) {
    Backward(attention, begin_head, end_head, static_cast<const Bf16*>(output_gradient), gradient);
  } else {
    Backward(attention, begin_head, end_head, static_cast<const float*>(output_gradient), gradient);
  }
}

}  // namespace tabgen::kernels
