// One layer's attention for decoding, with its keys and values cached as 16-bit integers.
#pragma once

#include <cstdint>
#include <vector>

#include "worker/engine/kernels/shorts.h"

namespace tabgen::kernels {

// For some nodes of a tree, one after another: the node, and then its ancestors.
struct Paths {
  std::vector<int32_t> nodes;
  // Path i is from edge i up to edge i + 1.
  std::vector<int64_t> edges = {0};
};

// Not thread-safe.
class ShortAttention {
 public:
  // Each head is Shorts::kEntries wide.
  struct Options {
    int64_t heads = 0;
    // Whether all heads have the same key and value.
    bool shares_keys = false;
    // Turns the product of a query and a key into a score.
    float score_unit = 0;
  };

  explicit ShortAttention(Options options) : options_(options) {}

  // `qkv` has a row for each path's node, in which no head of a query, key or value is longer than
  // kShortLength. The node's key and value replace any that were cached under its number. Writes
  // `output` [paths, heads * Shorts::kEntries].
  void Attend(const Paths& paths, const float* qkv, float* output);

 private:
  // A cache line.
  struct alignas(64) KeyValue {
    Shorts key;
    Shorts value;
  };

  template <bool kSharesKeys>
  class Kernel;

  Options options_;
  // The same number of entries for each node.
  std::vector<KeyValue> cache_;
  std::vector<float> weights_;
};

}  // namespace tabgen::kernels
