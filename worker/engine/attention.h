// Causal self-attention over a prefix tree: a node attends to itself and to its ancestors.
#pragma once

#include <cstdint>
#include <vector>

#include "ATen/ATen.h"

#include "worker/engine/batch.h"
#include "worker/engine/prefix_tree.h"

namespace tabgen {

// What a backbone calls in each layer. It hides whether keys and values are cached.
class Attention {
 public:
  // kPlain keeps to libtorch's operators, as any GPU does.
  enum class Kernels { kFastest, kPlain };

  virtual ~Attention() = default;

  // `qkv` [nodes, 3 * width] has queries, keys and values side by side. Returns [nodes, width].
  virtual at::Tensor Attend(int64_t layer, const at::Tensor& qkv, int64_t heads) = 0;
};

// For all nodes of a batch at once. Differentiable.
class BatchAttention final : public Attention {
 public:
  // `batch` must outlive this.
  explicit BatchAttention(const Batch& batch, Kernels kernels = Kernels::kFastest)
      : batch_(batch), kernels_(kernels) {}

  at::Tensor Attend(int64_t layer, const at::Tensor& qkv, int64_t heads) override;

 private:
  const Batch& batch_;
  Kernels kernels_;
  // The batch's index vectors on the device, made on first use.
  at::Tensor row_nodes_;
  at::Tensor node_positions_;
};

// For the newest nodes of a growing tree, with the earlier nodes' keys and values in a cache.
class CachedAttention final : public Attention {
 public:
  // `tree` must outlive this. Each call of Attend is for the last `qkv.size(0)` of its nodes.
  explicit CachedAttention(const PrefixTree& tree, Kernels kernels = Kernels::kFastest)
      : tree_(tree), kernels_(kernels) {}

  at::Tensor Attend(int64_t layer, const at::Tensor& qkv, int64_t heads) override;

 private:
  const PrefixTree& tree_;
  Kernels kernels_;
  // For each layer, [capacity, 2 * width].
  std::vector<at::Tensor> cache_;
  // [new nodes, longest path]: each one's ancestors, and -1 beyond the root. Made in layer 0.
  at::Tensor paths_;
};

}  // namespace tabgen
