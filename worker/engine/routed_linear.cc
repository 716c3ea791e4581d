#include "worker/engine/routed_linear.h"

#include <map>

#include "absl/strings/str_cat.h"

#include "worker/engine/prefix_tree.h"

namespace tabgen {
namespace {

std::string CopyName(const std::string& layer, int64_t slot) {
  return absl::StrCat(layer, ".of_slot.", slot);
}

}  // namespace

const Routes::Groups& Routes::groups(at::Device device) {
  if (groups_.nodes.defined()) return groups_;
  std::map<int32_t, std::vector<int32_t>> nodes_of_slot;
  for (int32_t node = 0; node < std::ssize(slots_); ++node) {
    nodes_of_slot[slots_[node]].push_back(node);
  }
  std::vector<int32_t> nodes;
  std::vector<int32_t> places(slots_.size());
  for (const auto& [slot, members] : nodes_of_slot) {
    for (const int32_t node : members) {
      places[node] = static_cast<int32_t>(nodes.size());
      nodes.push_back(node);
    }
    groups_.slots.push_back(slot);
    groups_.sizes.push_back(PaddedLength(std::ssize(members)));
    nodes.resize(nodes.size() - members.size() + groups_.sizes.back());
  }
  groups_.nodes = Indices(nodes, device);
  groups_.places = Indices(places, device);
  return groups_;
}

RoutedLinear::RoutedLinear(const TensorMap& weights, const std::string& name, Compute compute) {
  for (const std::string& copy : CopiesOf(weights, name)) {
    copies_.emplace_back(weights, copy, compute);
  }
}

at::Tensor RoutedLinear::operator()(const at::Tensor& x, Routes& routes,
                                    const Dropout& dropout) const {
  if (copies_.size() == 1) return copies_[0](x, dropout);
  const Routes::Groups& groups = routes.groups(x.device());
  std::vector<at::Tensor> parts = x.index_select(0, groups.nodes).split_with_sizes(groups.sizes);
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i] = copies_.at(groups.slots[i])(parts[i], dropout);
  }
  return at::cat(parts).index_select(0, groups.places);
}

std::vector<std::string> CopiesOf(const TensorMap& weights, const std::string& name) {
  std::vector<std::string> copies;
  while (weights.contains(CopyName(name, std::ssize(copies)) + ".weight")) {
    copies.push_back(CopyName(name, std::ssize(copies)));
  }
  return copies.empty() ? std::vector{name} : copies;
}

void CopyForEachSlot(TensorMap& weights, const std::string& name, int64_t slots) {
  for (const char* part : {".weight", ".bias"}) {
    const auto shared = weights.extract(name + part);
    for (int64_t slot = 0; slot < slots && !shared.empty(); ++slot) {
      weights[CopyName(name, slot) + part] = shared.mapped();
    }
  }
}

}  // namespace tabgen
