#include "worker/profile/fd/cover.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "worker/profile/bit_set.h"

namespace tabgen {
namespace {

// Whether the enforced ones among `rules` lead from the dependency's left side to its right.
bool IsImplied(const WeighedDependency& dependency, std::span<WeighedDependency* const> rules,
               WorkMeter& meter) {
  BitSet known;
  for (const int column : dependency.lhs) known.Insert(column);
  const auto is_known = [&](int column) { return known.Contains(column); };
  for (bool grew = true; grew;) {
    grew = false;
    meter.Spend(std::ssize(rules));
    for (const WeighedDependency* rule : rules) {
      if (!rule->enforced || is_known(rule->rhs) || !std::ranges::all_of(rule->lhs, is_known))
        continue;
      if (rule->rhs == dependency.rhs) return true;
      known.Insert(rule->rhs);
      grew = true;
    }
  }
  return false;
}

}  // namespace

void ReleaseImplied(std::span<WeighedDependency> dependencies, WorkMeter& meter) {
  // The first pass keeps the list of rules short. The second drops those that later ones imply.
  std::vector<WeighedDependency*> kept;
  for (WeighedDependency& dependency : dependencies) {
    if (!dependency.enforced || !meter.status().ok()) continue;
    dependency.enforced = !IsImplied(dependency, kept, meter);
    if (dependency.enforced) kept.push_back(&dependency);
  }
  for (WeighedDependency* dependency : std::views::reverse(kept)) {
    if (!meter.status().ok()) return;
    dependency->enforced = false;
    dependency->enforced = !IsImplied(*dependency, kept, meter);
  }
}

}  // namespace tabgen
