#include "worker/profile/fd/hitting_sets.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

namespace tabgen {
namespace {

// Edges come small ones first, so the best to branch on is nearly always among the first few.
constexpr int kEdgesConsidered = 32;

class Search {
 public:
  Search(const BitSet& vertices, std::vector<BitSet>* edges, const HittingSetLimits& limits,
         HittingSetCheck check, WorkMeter* meter)
      : edges_(edges), limits_(limits), check_(check), meter_(meter), levels_(limits.size + 1) {
    levels_.front().candidates = vertices;
    for (int v = vertices.After(BitSet::kNone); v != BitSet::kNone; v = vertices.After(v)) {
      edges_at_.resize(v + 1);
    }
    for (int edge = 0; edge < std::ssize(*edges_); ++edge) Register(edge);
  }

  // Explores the supersets of the chosen vertices, and returns whether it reached them all.
  bool Explore() {
    if (meter_->Reached(limits_.work)) return false;
    Level& level = levels_[chosen_.size()];
    if (level.missed.After(BitSet::kNone) == BitSet::kNone && Confirm()) return true;
    const BitSet branches = FewestBranches(level);
    const int first = branches.After(BitSet::kNone);
    if (std::ssize(chosen_) == limits_.size) return first == BitSet::kNone;

    // A set is found under the last of the branches that it contains, so after all its subsets.
    level.candidates.AssignDifference(level.candidates, branches);
    bool exhaustive = true;
    for (int vertex = first; vertex != BitSet::kNone; vertex = branches.After(vertex)) {
      if (!PrepareLevelFor(vertex)) continue;
      chosen_.push_back(vertex);
      exhaustive &= Explore();
      chosen_.pop_back();
      level.candidates.Insert(vertex);
    }
    return exhaustive;
  }

 private:
  // The state of the search with a given number of vertices chosen.
  struct Level {
    BitSet candidates;
    // The edges that no chosen vertex hits.
    BitSet missed;
    // For each chosen vertex, the edges that it alone hits.
    std::vector<BitSet> critical;
  };

  // Takes in an edge that no chosen vertex hits.
  void Register(int edge) {
    const BitSet& members = (*edges_)[edge];
    for (int v = members.After(BitSet::kNone); v != BitSet::kNone; v = members.After(v)) {
      edges_at_[v].Insert(edge);
    }
    for (size_t i = 0; i <= chosen_.size(); ++i) levels_[i].missed.Insert(edge);
    meter_->Spend(members.Count());
  }

  bool Confirm() {
    std::vector<BitSet> missed = check_(chosen_);
    for (BitSet& edge : missed) {
      edges_->push_back(std::move(edge));
      Register(static_cast<int>(edges_->size()) - 1);
    }
    return missed.empty();
  }

  // The candidates in the missed edge that has the fewest. One of them has to be chosen.
  BitSet FewestBranches(const Level& level) {
    int best = 0;
    int fewest = std::numeric_limits<int>::max();
    int edge = level.missed.After(BitSet::kNone);
    for (int i = 0; i < kEdgesConsidered && edge != BitSet::kNone && fewest > 0; ++i) {
      meter_->Spend(1 + level.candidates.word_count());
      if (const int count = (*edges_)[edge].CountShared(level.candidates); count < fewest) {
        fewest = count;
        best = edge;
      }
      edge = level.missed.After(edge);
    }
    BitSet branches;
    branches.AssignIntersection((*edges_)[best], level.candidates);
    return branches;
  }

  // Fills in the next level, unless `vertex` would make a chosen vertex redundant.
  bool PrepareLevelFor(int vertex) {
    const size_t depth = chosen_.size();
    const Level& level = levels_[depth];
    Level& next = levels_[depth + 1];
    const BitSet& hit = edges_at_[vertex];
    meter_->Spend(static_cast<int64_t>(depth + 2) * (2 + level.missed.word_count() / 4));
    next.critical.resize(depth + 1);
    for (size_t i = 0; i < depth; ++i) {
      if (!next.critical[i].AssignDifference(level.critical[i], hit)) return false;
    }
    next.critical[depth].AssignIntersection(level.missed, hit);
    next.missed.AssignDifference(level.missed, hit);
    next.candidates = level.candidates;
    return true;
  }

  std::vector<BitSet>* edges_;
  HittingSetLimits limits_;
  HittingSetCheck check_;
  WorkMeter* meter_;
  // For each vertex, the edges that contain it.
  std::vector<BitSet> edges_at_;
  std::vector<int> chosen_;
  std::vector<Level> levels_;
};

}  // namespace

void MinimizeEdges(std::vector<BitSet>& edges, WorkMeter& meter) {
  std::vector<std::pair<int, size_t>> by_size;
  by_size.reserve(edges.size());
  for (size_t i = 0; i < edges.size(); ++i) by_size.emplace_back(edges[i].Count(), i);
  std::ranges::sort(by_size);
  std::vector<BitSet> minimal;
  for (const size_t i : std::views::values(by_size)) {
    BitSet& edge = edges[i];
    const auto subset =
        std::ranges::find_if(minimal, [&](const BitSet& kept) { return kept.IsSubsetOf(edge); });
    meter.Spend(16 + (subset - minimal.begin()) / 2);
    if (subset == minimal.end()) minimal.push_back(std::move(edge));
  }
  edges = std::move(minimal);
}

bool EnumerateHittingSets(const BitSet& vertices, std::vector<BitSet>& edges,
                          const HittingSetLimits& limits, HittingSetCheck check, WorkMeter& meter) {
  return Search(vertices, &edges, limits, check, &meter).Explore();
}

}  // namespace tabgen
