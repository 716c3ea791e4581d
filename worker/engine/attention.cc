#include "worker/engine/attention.h"

#include <algorithm>

#include "ATen/Parallel.h"
#include "torch/csrc/autograd/custom_function.h"

#include "worker/engine/kernels/tree_attention.h"
#include "worker/engine/tensors.h"

namespace tabgen {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Beyond this, the matrix products of libtorch's attention win over walking paths.
constexpr int64_t kLongestFusedRow = 48;

bool CanFuse(Attention::Kernels kernels, const at::Tensor& qkv, int64_t heads) {
  return kernels == Attention::Kernels::kFastest && qkv.is_cpu() &&
         qkv.size(1) / 3 / heads % kernels::kHeadWidthMultiple == 0;
}

// `key_values` [nodes, 2 * width] ends with the nodes of `qkv`.
kernels::TreeAttention Operands(const at::Tensor& qkv, const at::Tensor& key_values,
                                const int32_t* parents, int64_t heads) {
  const int64_t width = qkv.size(1) / 3;
  const auto* keys = static_cast<const char*>(key_values.const_data_ptr());
  return {.bf16 = qkv.scalar_type() == at::kBFloat16,
          .heads = heads,
          .head_width = width / heads,
          .parents = parents,
          .first_node = key_values.size(0) - qkv.size(0),
          .node_count = qkv.size(0),
          .queries = qkv.const_data_ptr(),
          .query_stride = qkv.stride(0),
          .keys = keys,
          .values = keys + width * qkv.element_size(),
          .key_value_stride = key_values.stride(0)};
}

at::Tensor KeyValues(const at::Tensor& qkv) { return qkv.slice(1, qkv.size(1) / 3); }

at::Tensor FusedForward(const at::Tensor& qkv, const kernels::TreeAttention& operands) {
  at::Tensor output = qkv.new_empty({qkv.size(0), qkv.size(1) / 3});
  at::parallel_for(0, operands.heads, 1, [&](int64_t begin, int64_t end) {
    TreeAttentionForward(operands, begin, end, output.data_ptr());
  });
  return output;
}

struct FusedAttention : torch::autograd::Function<FusedAttention> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& qkv,
                            const at::Tensor& parents, int64_t heads) {
    context->save_for_backward({qkv, parents});
    context->saved_data["heads"] = heads;
    return FusedForward(qkv,
                        Operands(qkv, KeyValues(qkv), parents.const_data_ptr<int32_t>(), heads));
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& qkv = saved[0];
    const kernels::TreeAttention operands =
        Operands(qkv, KeyValues(qkv), saved[1].const_data_ptr<int32_t>(),
                 context->saved_data["heads"].toInt());
    const at::Tensor incoming = gradients[0].contiguous();
    at::Tensor gradient = at::empty(qkv.sizes(), at::kFloat);
    at::parallel_for(0, operands.heads, 1, [&](int64_t begin, int64_t end) {
      TreeAttentionBackward(operands, begin, end, incoming.const_data_ptr(),
                            gradient.data_ptr<float>());
    });
    return {gradient.to(qkv.scalar_type()), at::Tensor(), at::Tensor()};
  }
};

// [rows, length, parts * width] to `parts` tensors of [rows, heads, length, head width].
std::vector<at::Tensor> SplitHeads(const at::Tensor& x, int64_t parts, int64_t heads) {
  return x.unflatten(2, {parts, heads, -1}).permute({2, 0, 3, 1, 4}).unbind();
}

// [rows, heads, length, head width] to [rows * length, width].
at::Tensor JoinHeads(const at::Tensor& x) { return x.transpose(1, 2).flatten(2).flatten(0, 1); }

at::Tensor PathsOfLast(const PrefixTree& tree, int64_t count, at::Device device) {
  const int64_t length = 1 + *std::max_element(tree.depths().end() - count, tree.depths().end());
  std::vector<int32_t> paths(count * length, Prefix::kNoParent);
  for (int64_t i = 0; i < count; ++i) {
    int32_t* path = &paths[i * length];
    for (auto node = static_cast<int32_t>(tree.size() - count + i); node != Prefix::kNoParent;
         node = tree.parents()[node]) {
      *path++ = node;
    }
  }
  return Indices(paths, device).view({count, length});
}

}  // namespace

at::Tensor BatchAttention::Attend(int64_t /*layer*/, const at::Tensor& qkv, int64_t heads) {
  if (CanFuse(kernels_, qkv, heads) && batch_.length <= kLongestFusedRow) {
    return FusedAttention::apply(qkv, at::tensor(batch_.tree.parents()), heads);
  }
  if (!row_nodes_.defined()) {
    row_nodes_ = Indices(batch_.row_nodes, qkv.device());
    node_positions_ = Indices(batch_.node_positions, qkv.device());
  }
  const std::vector<at::Tensor> parts =
      SplitHeads(qkv.index_select(0, row_nodes_).unflatten(0, {-1, batch_.length}), 3, heads);
  const at::Tensor rows = at::scaled_dot_product_attention(
      parts[0], parts[1], parts[2], /*attn_mask=*/{}, /*dropout_p=*/0, /*is_causal=*/true);
  return JoinHeads(rows).index_select(0, node_positions_);
}

at::Tensor CachedAttention::Attend(int64_t layer, const at::Tensor& qkv, int64_t heads) {
  const int64_t count = qkv.size(0);
  const int64_t width = qkv.size(1) / 3;
  const int64_t nodes = tree_.size();
  if (layer == std::ssize(cache_)) cache_.push_back(qkv.new_empty({0, 2 * width}));
  at::Tensor& cache = cache_[layer];
  if (cache.size(0) < nodes) cache.resize_({nodes + nodes / 2, 2 * width});
  cache.slice(0, nodes - count, nodes).copy_(KeyValues(qkv));

  if (CanFuse(kernels_, qkv, heads)) {
    return FusedForward(qkv,
                        Operands(qkv, cache.slice(0, 0, nodes), tree_.parents().data(), heads));
  }
  if (layer == 0) paths_ = PathsOfLast(tree_, count, qkv.device());
  const at::Tensor query = SplitHeads(qkv.slice(1, 0, width).unsqueeze(1), 1, heads)[0];
  const std::vector<at::Tensor> seen = SplitHeads(cache.index({paths_.clamp_min(0)}), 2, heads);
  // The paths do the masking. `is_causal` would line the one query up with the first key.
  return JoinHeads(at::scaled_dot_product_attention(query, seen[0], seen[1],
                                                    paths_.ge(0).view({count, 1, 1, -1})));
}

}  // namespace tabgen
