// Attention in which each node of a tree attends to itself and its ancestors. With a row's few
// positions, general attention kernels spend their time on gathering and set-up.
#pragma once

#include <cstdint>

namespace tabgen::kernels {

// Head widths must be multiples of this.
inline constexpr int64_t kHeadWidthMultiple = 16;

// The operands hold bf16 or fp32 numbers, `head_width` to a head.
struct TreeAttention {
  bool bf16 = false;
  // Of keys and values. Each serves `group` query heads in a row.
  int64_t heads = 0;
  int64_t group = 1;
  int64_t head_width = 0;
  // For each node, its parent, or a negative number.
  const int32_t* parents = nullptr;
  // The nodes that have queries and outputs.
  int64_t first_node = 0;
  int64_t node_count = 0;
  const void* queries = nullptr;
  int64_t query_stride = 0;
  // From node 0 on.
  const void* keys = nullptr;
  const void* values = nullptr;
  int64_t key_value_stride = 0;
};

// Both compute the heads [begin_head, end_head), so threads that split the heads never meet.

// Writes `output` [node_count, group * heads * head_width].
void TreeAttentionForward(const TreeAttention& attention, int64_t begin_head, int64_t end_head,
                          void* output);

// Writes `gradient` [node_count, (group + 2) * heads * head_width], for the queries, keys and
// values side by side. `first_node` must be 0.
void TreeAttentionBackward(const TreeAttention& attention, int64_t begin_head, int64_t end_head,
                           const void* output_gradient, float* gradient);

}  // namespace tabgen::kernels
