#include "worker/engine/attention.h"

#include <algorithm>
#include <functional>
#include <span>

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

int64_t HeadWidth(const at::Tensor& qkv, AttentionHeads heads) {
  return qkv.size(1) / (heads.queries + 2 * heads.key_values);
}

bool CanFuse(Attention::Kernels kernels, const at::Tensor& qkv, AttentionHeads heads) {
  return kernels == Attention::Kernels::kFastest && qkv.is_cpu() &&
         HeadWidth(qkv, heads) % kernels::kHeadWidthMultiple == 0;
}

at::Tensor KeyValues(const at::Tensor& qkv, AttentionHeads heads) {
  return qkv.slice(1, heads.queries * HeadWidth(qkv, heads));
}

// `key_values` ends with the nodes of `qkv`.
kernels::TreeAttention Operands(const at::Tensor& qkv, const at::Tensor& key_values,
                                const int32_t* parents, AttentionHeads heads) {
  const auto* keys = static_cast<const char*>(key_values.const_data_ptr());
  return {.bf16 = qkv.scalar_type() == at::kBFloat16,
          .heads = heads.key_values,
          .group = heads.queries / heads.key_values,
          .head_width = HeadWidth(qkv, heads),
          .parents = parents,
          .first_node = key_values.size(0) - qkv.size(0),
          .node_count = qkv.size(0),
          .queries = qkv.const_data_ptr(),
          .query_stride = qkv.stride(0),
          .keys = keys,
          .values = keys + key_values.size(1) / 2 * qkv.element_size(),
          .key_value_stride = key_values.stride(0)};
}

at::Tensor FusedForward(const at::Tensor& qkv, const kernels::TreeAttention& operands) {
  at::Tensor output =
      qkv.new_empty({qkv.size(0), operands.group * operands.heads * operands.head_width});
  at::parallel_for(0, operands.heads, 1, [&](int64_t begin, int64_t end) {
    TreeAttentionForward(operands, begin, end, output.data_ptr());
  });
  return output;
}

struct FusedAttention : torch::autograd::Function<FusedAttention> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& qkv,
                            const at::Tensor& parents, AttentionHeads heads) {
    context->save_for_backward({qkv, parents});
    context->saved_data["queries"] = heads.queries;
    context->saved_data["key_values"] = heads.key_values;
    return FusedForward(
        qkv, Operands(qkv, KeyValues(qkv, heads), parents.const_data_ptr<int32_t>(), heads));
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& qkv = saved[0];
    const AttentionHeads heads = {context->saved_data["queries"].toInt(),
                                  context->saved_data["key_values"].toInt()};
    const kernels::TreeAttention operands =
        Operands(qkv, KeyValues(qkv, heads), saved[1].const_data_ptr<int32_t>(), heads);
    const at::Tensor incoming = gradients[0].contiguous();
    at::Tensor gradient = at::empty(qkv.sizes(), at::kFloat);
    at::parallel_for(0, operands.heads, 1, [&](int64_t begin, int64_t end) {
      TreeAttentionBackward(operands, begin, end, incoming.const_data_ptr(),
                            gradient.data_ptr<float>());
    });
    return {gradient.to(qkv.scalar_type()), at::Tensor(), at::Tensor()};
  }
};

// [rows, length, units] to tensors of [rows, heads, length, head width] with the given `heads`.
std::vector<at::Tensor> SplitHeads(const at::Tensor& x, int64_t head_width, at::IntArrayRef heads) {
  return x.unflatten(2, {-1, head_width}).transpose(1, 2).split_with_sizes(heads, 1);
}

// Returns [rows * length, units]. Without a mask, a position sees those up to itself.
at::Tensor PlainAttention(const at::Tensor& queries, const at::Tensor& keys,
                          const at::Tensor& values, const std::optional<at::Tensor>& mask) {
  const at::Tensor by_head = at::scaled_dot_product_attention(
      queries, keys, values, mask, /*dropout_p=*/0, /*is_causal=*/!mask, /*scale=*/{},
      /*enable_gqa=*/queries.size(1) != keys.size(1));
  return by_head.transpose(1, 2).flatten(2).flatten(0, 1);
}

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

at::Tensor BatchAttention::Attend(int64_t /*layer*/, const at::Tensor& qkv, AttentionHeads heads) {
  if (CanFuse(kernels_, qkv, heads) && std::ranges::max(batch_.tree.depths()) < kLongestFusedRow) {
    return FusedAttention::apply(qkv, at::tensor(batch_.tree.parents()), heads);
  }
  if (!nodes_.defined()) GroupRows(qkv.device());
  std::vector<at::Tensor> groups = qkv.index_select(0, nodes_).split_with_sizes(sizes_);
  for (size_t i = 0; i < groups.size(); ++i) {
    const auto parts = SplitHeads(groups[i].unflatten(0, {-1, lengths_[i]}), HeadWidth(qkv, heads),
                                  {heads.queries, heads.key_values, heads.key_values});
    groups[i] = PlainAttention(parts[0], parts[1], parts[2], /*mask=*/{});
  }
  return at::cat(groups).index_select(0, positions_);
}

void BatchAttention::GroupRows(at::Device device) {
  const PrefixTree& tree = batch_.tree;
  std::vector<int32_t> last_nodes = batch_.last_nodes;
  const auto length_of = [&](int32_t last) { return tree.depths()[last] + 1; };
  std::ranges::stable_sort(last_nodes, std::greater(), length_of);

  std::vector<int32_t> nodes;
  std::vector<int32_t> positions(tree.size());
  for (const int32_t last : last_nodes) {
    // A GPU would lose more to starting its operators than it does to the padding.
    if (lengths_.empty() || (device.is_cpu() && 4 * length_of(last) < 3 * lengths_.back())) {
      lengths_.push_back(length_of(last));
      sizes_.push_back(0);
    }
    const auto start = static_cast<int32_t>(nodes.size());
    nodes.resize(start + lengths_.back());
    sizes_.back() += lengths_.back();
    for (int32_t node = last; node != Prefix::kNoParent; node = tree.parents()[node]) {
      positions[node] = start + tree.depths()[node];
      nodes[positions[node]] = node;
    }
  }
  nodes_ = Indices(nodes, device);
  positions_ = Indices(positions, device);
}

at::Tensor CachedAttention::Attend(int64_t layer, const at::Tensor& qkv, AttentionHeads heads) {
  const int64_t count = qkv.size(0);
  const int64_t nodes = tree_.size();
  const at::Tensor key_values = KeyValues(qkv, heads);
  if (layer == std::ssize(cache_)) cache_.push_back(qkv.new_empty({0, key_values.size(1)}));
  at::Tensor& cache = cache_[layer];
  if (cache.size(0) < nodes) cache.resize_({nodes + nodes / 2, key_values.size(1)});
  cache.slice(0, nodes - count, nodes).copy_(key_values);

  if (CanFuse(kernels_, qkv, heads)) {
    return FusedForward(qkv,
                        Operands(qkv, cache.slice(0, 0, nodes), tree_.parents().data(), heads));
  }
  if (layer == 0) paths_ = PathsOfLast(tree_, count, qkv.device());
  const int64_t width = HeadWidth(qkv, heads);
  const auto own = SplitHeads(qkv.unsqueeze(1), width, {heads.queries, 2 * heads.key_values});
  const auto seen =
      SplitHeads(cache.index({paths_.clamp_min(0)}), width, {heads.key_values, heads.key_values});
  // The paths do the masking. `is_causal` would line the one query up with the first key.
  return PlainAttention(own[0], seen[0], seen[1], paths_.ge(0).view({count, 1, 1, -1}));
}

}  // namespace tabgen
