// The distinct prefixes of a set of rows. The backbone runs once for each, so rows that begin alike
// share that work, in training and in decoding.
#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace tabgen {

// Identifies a prefix by its last step: `symbol` was drawn at the node `parent`.
struct Prefix {
  static constexpr int32_t kNoParent = -1;

  // kNoParent for the empty prefix.
  int32_t parent = kNoParent;
  int32_t symbol = 0;
  // The slot that is to be predicted after it.
  int32_t next_slot = 0;
};

// Rounds a number of nodes up to one of a few, because oneDNN compiles code for each shape that it
// meets.
int64_t PaddedLength(int64_t length);

// Nodes are numbered as they are added, so a parent comes before its children.
class PrefixTree {
 public:
  // Returns the prefix's node, adding it unless it was added since the last Seal().
  int32_t Add(Prefix prefix);

  // Closes the run of nodes that began at `first`, and pads it with unused roots.
  void Seal(int32_t first);

  // Adds an unused root between two runs.
  void AddGap() { Append(Prefix{}); }

  void Clear();

  int32_t size() const { return static_cast<int32_t>(parents_.size()); }

  // Each has an entry for every node.
  const std::vector<int32_t>& parents() const { return parents_; }
  const std::vector<int32_t>& depths() const { return depths_; }
  const std::vector<int32_t>& symbols() const { return symbols_; }
  const std::vector<int32_t>& next_slots() const { return next_slots_; }

 private:
  void Append(Prefix prefix);

  std::vector<int32_t> parents_;
  std::vector<int32_t> depths_;
  std::vector<int32_t> symbols_;
  std::vector<int32_t> next_slots_;
  absl::flat_hash_map<std::tuple<int32_t, int32_t, int32_t>, int32_t> open_nodes_;
};

}  // namespace tabgen
