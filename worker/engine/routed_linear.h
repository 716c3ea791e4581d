// A linear layer of which each slot may have its own copy, as Tabby's MLP and attention experts do.
// A node goes to the copy of the slot that it predicts, so one pass serves all columns.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ATen/ATen.h"

#include "worker/engine/compute.h"
#include "worker/engine/linear.h"
#include "worker/engine/tensors.h"

namespace tabgen {

// The nodes of one pass, grouped by their slots.
class Routes {
 public:
  struct Groups {
    // The slots that have nodes, and how many each has. A group is padded with copies of a node.
    std::vector<int32_t> slots;
    std::vector<int64_t> sizes;
    // The groups' nodes, one group after another, and each node's place among them.
    at::Tensor nodes;
    at::Tensor places;
  };

  // `slots` has each node's.
  explicit Routes(std::vector<int32_t> slots) : slots_(std::move(slots)) {}

  // Made on first use.
  const Groups& groups(at::Device device);

 private:
  std::vector<int32_t> slots_;
  Groups groups_;
};

// Thread-safe.
class RoutedLinear {
 public:
  RoutedLinear(const TensorMap& weights, const std::string& name, Compute compute);

  at::Tensor operator()(const at::Tensor& x, Routes& routes, const Dropout& dropout) const;

 private:
  std::vector<Linear> copies_;
};

// The names of the layer's copies, by slot. A layer that all slots share has only its own name.
std::vector<std::string> CopiesOf(const TensorMap& weights, const std::string& name);

// Replaces the layer `name` by a copy for each slot. The copies share their tensors.
void CopyForEachSlot(TensorMap& weights, const std::string& name, int64_t slots);

}  // namespace tabgen
