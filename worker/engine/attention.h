// Causal self-attention over a prefix tree: a node attends to itself and to its ancestors.
#pragma once

#include <cstdint>
#include <vector>

#include "ATen/ATen.h"

#include "worker/engine/architecture.h"
#include "worker/engine/batch.h"
#include "worker/engine/prefix_tree.h"

namespace tabgen {

// What a backbone calls in each layer. It hides whether keys and values are cached.
class Attention {
 public:
  // kPlain keeps to libtorch's operators, as any GPU does.
  enum class Kernels { kFastest, kPlain };

  virtual ~Attention() = default;

  // `qkv` has each node's queries, keys and values side by side. The result is shaped as the
  // queries are.
  virtual at::Tensor Attend(int64_t layer, const at::Tensor& qkv, AttentionHeads heads) = 0;
};

// For all nodes of a batch at once. Differentiable.
class BatchAttention final : public Attention {
 public:
  // `batch` must outlive this.
  explicit BatchAttention(const Batch& batch, Kernels kernels = Kernels::kFastest)
      : batch_(batch), kernels_(kernels) {}

  at::Tensor Attend(int64_t layer, const at::Tensor& qkv, AttentionHeads heads) override;

 private:
  // Lays the batch's rows out for libtorch's attention.
  void GroupRows(at::Device device);

  const Batch& batch_;
  Kernels kernels_;
  // Rows of about the same length form a group, and are padded to its longest. For each group, the
  // length, and the positions in all.
  std::vector<int64_t> lengths_;
  std::vector<int64_t> sizes_;
  // The node at each of the groups' positions, and a position for each node.
  at::Tensor nodes_;
  at::Tensor positions_;
};

// For the newest nodes of a growing tree, with the earlier nodes' keys and values in a cache.
class CachedAttention final : public Attention {
 public:
  // `tree` must outlive this. Each call of Attend is for the last `qkv.size(0)` of its nodes.
  explicit CachedAttention(const PrefixTree& tree, Kernels kernels = Kernels::kFastest)
      : tree_(tree), kernels_(kernels) {}

  at::Tensor Attend(int64_t layer, const at::Tensor& qkv, AttentionHeads heads) override;

 private:
  const PrefixTree& tree_;
  Kernels kernels_;
  // For each layer, each node's keys and values side by side.
  std::vector<at::Tensor> cache_;
  // [new nodes, longest path]: each one's ancestors, and -1 beyond the root. Made in layer 0.
  at::Tensor paths_;
};

}  // namespace tabgen
