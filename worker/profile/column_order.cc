#include "worker/profile/column_order.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/cell_format.h"
#include "worker/profile/bit_set.h"

namespace tabgen {
namespace {

// A numeric column with more values than this is a measurement, best drawn given all the labels.
constexpr int64_t kManyNumbers = 128;

struct Edge {
  int from;
  int to;
  double weight;
};

// A directed graph, kept transitively closed.
class Precedence {
 public:
  explicit Precedence(int columns) : before_(columns) {}

  bool Precedes(int a, int b) const { return before_[b].Contains(a); }
  const BitSet& before(int column) const { return before_[column]; }

  void Add(int from, int to) {
    if (Precedes(from, to)) return;
    BitSet earlier = before_[from];
    earlier.Insert(from);
    for (int column = 0; column < std::ssize(before_); ++column) {
      if (column == to || Precedes(to, column)) before_[column].InsertAll(earlier);
    }
  }

 private:
  std::vector<BitSet> before_;
};

// Algorithm 1, for one dependency. Its line 10 has the edges of a left side of several columns the
// wrong way round, against the paper's text and its line 17.
void AddEdges(const WeighedDependency& dependency, std::vector<Edge>& edges) {
  for (const int column : dependency.lhs) {
    Edge& edge = edges.emplace_back(column, dependency.rhs, dependency.evidence);
    if (dependency.lhs.size() > 1) std::swap(edge.from, edge.to);
  }
}

Precedence Close(int columns, std::span<const Edge> edges) {
  Precedence closure(columns);
  for (const Edge& edge : edges) closure.Add(edge.from, edge.to);
  return closure;
}

// The heaviest edges first. The two edges between columns that determine each other weigh the same,
// and then the label goes first, since it tells a language model more than a number does.
std::vector<Edge> Distill(const v1::TableLayout& layout,
                          std::span<const WeighedDependency> dependencies) {
  std::vector<Edge> edges;
  for (const WeighedDependency& dependency : dependencies) {
    if (dependency.IsSignificant()) AddEdges(dependency, edges);
  }
  std::ranges::sort(edges, {}, [&](const Edge& edge) {
    return std::tuple(-edge.weight, IsNumeric(layout.columns(edge.from)), edge.from, edge.to);
  });
  return edges;
}

// Keeps the order between strongly connected components, and inside each one every edge that closes
// no cycle with heavier ones.
Precedence BreakCycles(int columns, std::span<const Edge> edges) {
  const Precedence cyclic = Close(columns, edges);
  Precedence acyclic(columns);
  for (const Edge& edge : edges) {
    if (!acyclic.Precedes(edge.to, edge.from)) acyclic.Add(edge.from, edge.to);
  }
  for (int a = 0; a < columns; ++a) {
    for (int b = 0; b < columns; ++b) {
      if (cyclic.Precedes(a, b) && !cyclic.Precedes(b, a)) acyclic.Add(a, b);
    }
  }
  return acyclic;
}

}  // namespace

std::vector<int> OrderColumns(const v1::TableLayout& layout,
                              std::span<const WeighedDependency> dependencies) {
  const Precedence precedence = BreakCycles(layout.columns_size(), Distill(layout, dependencies));
  std::vector<int> waiting(layout.columns_size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::ranges::sort(waiting, {}, [&](int index) {
    const v1::Column& column = layout.columns(index);
    return std::tuple(IsNumeric(column) && column.distinct_count() > kManyNumbers,
                      column.distinct_count(), index);
  });

  std::vector<int> order;
  BitSet placed;
  while (!waiting.empty()) {
    const auto next = std::ranges::find_if(
        waiting, [&](int column) { return precedence.before(column).IsSubsetOf(placed); });
    order.push_back(*next);
    placed.Insert(*next);
    waiting.erase(next);
  }
  return order;
}

std::vector<int> OrderColumnsAsPaft(int columns, std::span<const WeighedDependency> dependencies) {
  std::vector<Edge> edges;
  for (const WeighedDependency& dependency : dependencies) AddEdges(dependency, edges);
  const Precedence paths = Close(columns, edges);
  // Phase 1: each column's component, with the columns that lead to it.
  std::vector<BitSet> components(columns);
  std::vector<BitSet> ancestors(columns);
  for (int a = 0; a < columns; ++a) {
    components[a].Insert(a);
    for (int b = 0; b < columns; ++b) {
      if (paths.Precedes(b, a)) (paths.Precedes(a, b) ? components : ancestors)[a].Insert(b);
    }
  }
  // Phases 2 and 3: the next component whose ancestors are all placed, and then its columns.
  std::vector<int> order;
  BitSet placed;
  while (std::ssize(order) < columns) {
    int next = 0;
    while (placed.Contains(next) || !ancestors[next].IsSubsetOf(placed)) ++next;
    for (int column = next; column != BitSet::kNone; column = components[next].After(column)) {
      order.push_back(column);
    }
    placed.InsertAll(components[next]);
  }
  return order;
}

}  // namespace tabgen
