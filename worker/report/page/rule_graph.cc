// The order in which columns are generated, and the dependencies and facts between them.
#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "worker/report/page/sections.h"

namespace tabgen::report {
namespace {

constexpr size_t kMostArcs = 150;
constexpr double kRowHeight = 24;
constexpr double kLabelRoom = 230;
constexpr double kWidestArc = 300;
constexpr int kLabelCharacters = 28;

// Between two places in the order.
struct Arc {
  int from = 0;
  int to = 0;
  bool is_dependency = false;
};

std::vector<Arc> FindArcs(const v1::Profile& profile) {
  absl::flat_hash_map<std::string_view, int> places;
  for (const std::string& name : profile.order()) places.emplace(name, places.size());
  std::vector<Arc> arcs;
  const auto add = [&](std::string_view from, std::string_view to, bool is_dependency) {
    if (arcs.size() == kMostArcs || from == to) return;
    if (!places.contains(from) || !places.contains(to)) return;
    arcs.push_back({places[from], places[to], is_dependency});
  };
  for (const v1::Dependency& dependency : profile.dependencies()) {
    if (!dependency.enforced()) continue;
    for (const std::string& name : dependency.lhs()) add(name, dependency.rhs(), true);
  }
  for (const v1::Fact& fact : profile.facts()) {
    for (const std::string& name : fact.columns()) add(name, *fact.columns().rbegin(), false);
  }
  return arcs;
}

// Only the columns that have an arc, one below the other.
Html Graph(const v1::Profile& profile, std::span<const Arc> arcs) {
  std::map<int, double> heights;
  for (const Arc& arc : arcs) heights.insert({{arc.from, 0}, {arc.to, 0}});
  Html drawing;
  double bottom = 0;
  for (auto& [place, y] : heights) {
    y = bottom + kRowHeight / 2;
    bottom += kRowHeight;
    drawing.Add(R"(<text class="ink node" x="-12" y="{}" text-anchor="end">{}. {}</text>)"
                R"(<circle class="real" cy="{}" r="4"/>)",
                y + 4, place + 1, Clipped(profile.order(place), kLabelCharacters), y);
  }
  for (const auto [from, to, is_dependency] : arcs) {
    const double reach = std::min(kWidestArc, 30 + 0.6 * std::abs(heights[to] - heights[from]));
    drawing.Add(R"(<path class="{}" d="M5 {}C{} {} {} {} 8 {}"/>)",
                is_dependency ? "dependency" : "fact", heights[from], reach, heights[from], reach,
                heights[to], heights[to]);
  }
  const double width = kLabelRoom + kWidestArc;
  return Html(
      R"(<svg viewBox="{} 0 {} {}" width="{}"><marker id="arrow" viewBox="0 0 6 6" refX="5")"
      R"( refY="3" markerWidth="6" markerHeight="6" orient="auto">)"
      R"(<path class="synthetic" d="M0 0L6 3L0 6"/></marker>{}</svg>)"
      "<small>An arrow leads to the column that a dependency determines. A dashed arc "
      "joins the columns of another rule.</small>",
      -kLabelRoom, width, bottom, width, drawing);
}

}  // namespace

Html RuleGraph(const v1::Profile& profile) {
  Html order;
  for (const std::string& name : profile.order()) {
    order.Add(R"(<li title="{}">{}</li>)", name, Clipped(name, kLabelCharacters));
  }
  if (order.empty()) return order;
  const std::vector<Arc> arcs = FindArcs(profile);
  return Html(R"(<div class="card drawing"><ol class="order">{}</ol>{}</div>)", order,
              arcs.empty() ? Html("<small>No rule ties one column to another.</small>")
                           : Graph(profile, arcs));
}

}  // namespace tabgen::report
