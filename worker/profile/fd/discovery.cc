// Two rows that differ in `rhs` must differ in some column of any left side that determines it. So
// the minimal left sides are the minimal hitting sets of those pairs' difference sets. Comparing
// all pairs is quadratic: instead each candidate is checked against a partition, and one that fails
// yields pairs that were missing.
#include "worker/profile/fd/discovery.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/status_macros.h"
#include "worker/profile/bit_set.h"
#include "worker/profile/fd/hitting_sets.h"

namespace tabgen {
namespace {

// Pairs to compare when a candidate fails. More of them mean fewer failures later.
constexpr int kPairsPerFailure = 64;
// How many of their difference sets to keep, the smallest first. Each slows the search a little.
constexpr size_t kEdgesPerFailure = 8;
// What storing a dependency costs. It bounds their number, and with it the memory.
constexpr int64_t kWorkPerDependency = 1'000;

// The search for one right side's left sides of several columns.
struct Target {
  int rhs;
  // The columns that do not determine it alone.
  BitSet columns;
  // The known difference sets, cut down to `columns`.
  std::vector<BitSet> edges;
  // How many of the shared difference sets are among them.
  size_t shared_seen = 0;
  // All its left sides of up to this size have been visited.
  int finished_size = -1;
};

class Discovery {
 public:
  Discovery(const Relation* relation, WorkMeter* meter, DependencyVisitor visit)
      : relation_(relation), meter_(meter), visit_(visit), partitions_(relation, meter) {}

  // Visits the dependencies with no or one column on the left, and returns what is left to search.
  std::vector<Target> FindSimple() {
    std::vector<Target> targets;
    for (int rhs = 0; rhs < relation_->column_count(); ++rhs) {
      if (relation_->value_counts[rhs] > 1) {
        targets.push_back({.rhs = rhs});
      } else {
        visit_({}, rhs, partitions_.By({}));
      }
    }
    for (const Target& source : targets) {
      if (!meter_->status().ok()) break;
      const std::array lhs = {source.rhs};
      const Partition& partition = partitions_.By(lhs);
      for (Target& target : targets) {
        if (target.rhs == source.rhs) continue;
        if (FindViolations(partition, target.rhs, 1).empty()) {
          visit_(lhs, target.rhs, partition);
        } else {
          target.columns.Insert(source.rhs);
        }
      }
    }
    return targets;
  }

  // Visits the target's further left sides within the limits, and returns whether those were all.
  bool Search(Target& target, const HittingSetLimits& limits) {
    if (meter_->Reached(limits.work)) return false;
    for (const BitSet& difference : std::span(shared_).subspan(target.shared_seen)) {
      if (!difference.Contains(target.rhs)) continue;
      target.edges.emplace_back().AssignIntersection(difference, target.columns);
    }
    MinimizeEdges(target.edges, *meter_);
    const bool exhaustive = EnumerateHittingSets(
        target.columns, target.edges, limits,
        [&](std::span<const int> lhs) { return Check(lhs, target); }, *meter_);
    target.shared_seen = shared_.size();
    target.finished_size = limits.size;
    return exhaustive;
  }

 private:
  // Up to `count` pairs of rows that share a cluster and differ in `rhs`.
  std::vector<std::pair<int32_t, int32_t>> FindViolations(const Partition& partition, int rhs,
                                                          int count) {
    const std::vector<int32_t>& codes = relation_->codes[rhs];
    std::vector<std::pair<int32_t, int32_t>> pairs;
    int64_t visited = 0;
    for (int i = 0; i < partition.cluster_count() && std::ssize(pairs) < count; ++i) {
      const std::span<const int32_t> rows = partition.cluster(i);
      for (size_t j = 1; j < rows.size() && std::ssize(pairs) < count; ++j, ++visited) {
        if (codes[rows[j - 1]] != codes[rows[j]]) pairs.emplace_back(rows[j - 1], rows[j]);
      }
    }
    meter_->Spend(1 + visited);
    return pairs;
  }

  // Visits the dependency if it holds, and otherwise returns edges that refute it.
  std::vector<BitSet> Check(std::span<const int> lhs, const Target& target) {
    // An earlier search has refuted every false candidate of this size, and visited the true ones.
    if (std::ssize(lhs) <= target.finished_size) return {};
    const Partition& partition = partitions_.By(lhs);
    std::vector<BitSet> edges;
    for (const auto& [a, b] : FindViolations(partition, target.rhs, kPairsPerFailure)) {
      meter_->Spend(2 * int64_t{relation_->column_count()});
      edges.push_back(relation_->Difference(a, b));
    }
    if (edges.empty()) {
      meter_->Spend(kWorkPerDependency);
      visit_(lhs, target.rhs, partition);
      return edges;
    }
    MinimizeEdges(edges, *meter_);
    edges.resize(std::min(edges.size(), kEdgesPerFailure));
    shared_.insert(shared_.end(), edges.begin(), edges.end());
    for (BitSet& edge : edges) edge.AssignIntersection(edge, target.columns);
    return edges;
  }

  const Relation* relation_;
  WorkMeter* meter_;
  DependencyVisitor visit_;
  PartitionStack partitions_;
  // The difference sets found so far. Each serves every right side that it contains.
  std::vector<BitSet> shared_;
};

}  // namespace

absl::StatusOr<bool> DiscoverDependencies(const Relation& relation, int64_t budget,
                                          WorkMeter& meter, DependencyVisitor visit) {
  Discovery discovery(&relation, &meter, visit);
  std::vector<Target> open = discovery.FindSimple();
  std::erase_if(open, [](const Target& target) { return target.columns.Count() < 2; });
  // Each round repeats the search of the last, so sizes grow fast once the likely ones are done.
  for (HittingSetLimits limits = {.size = 2, .work = meter.spent() + budget};
       !open.empty() && !meter.Reached(limits.work);
       limits.size = limits.size < 4 ? limits.size + 1 : 2 * limits.size) {
    std::vector<Target> unfinished;
    for (Target& target : open) {
      if (!discovery.Search(target, limits)) unfinished.push_back(std::move(target));
    }
    open = std::move(unfinished);
  }
  RETURN_IF_ERROR(meter.status());
  return open.empty();
}

}  // namespace tabgen
