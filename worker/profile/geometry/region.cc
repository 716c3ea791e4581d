#include "worker/profile/geometry/region.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <utility>

#include "worker/profile/interval.h"
#include "worker/profile/privacy/stable_hash.h"

namespace tabgen {
namespace {

using Intervals = std::vector<Interval>;

constexpr size_t kNeighbours = 20;
// A neighbour this many times as far as the last of the nearest third lies across a gap.
constexpr double kGapFactor = 2;
constexpr int kLeastHulls = 8;
// One point in this many tries out the region of the others.
constexpr size_t kPointsPerTrial = 5;
constexpr double kMostMissed = 0.4;
constexpr size_t kLeastRowsInHeap = 5;
constexpr size_t kMostHeaps = 4000;
constexpr size_t kMostPoints = 30000;
constexpr double kStripsPerRootOfPoints = 8;

// The point at `index` and its near neighbours. `points` are sorted.
std::vector<Point> Neighbourhood(std::span<const Point> points, int64_t index, double aspect) {
  std::vector<std::pair<double, Point>> nearest;  // A heap, by squared distance.
  for (const int64_t direction : {1, -1}) {
    for (int64_t i = direction > 0 ? index : index - 1; i >= 0 && i < std::ssize(points);
         i += direction) {
      const double dx = points[i].x - points[index].x;
      const double dy = (points[i].y - points[index].y) * aspect;
      if (nearest.size() > kNeighbours) {
        if (dx * dx >= nearest.front().first) break;
        if (dx * dx + dy * dy >= nearest.front().first) continue;
        std::ranges::pop_heap(nearest);
        nearest.pop_back();
      }
      nearest.emplace_back(dx * dx + dy * dy, points[i]);
      std::ranges::push_heap(nearest);
    }
  }
  std::ranges::sort_heap(nearest);
  const double limit = kGapFactor * kGapFactor * nearest[nearest.size() / 3].first;
  std::vector<Point> near;
  for (const auto& [distance, point] : nearest) {
    if (distance <= limit) near.push_back(point);
  }
  return near;
}

// The ys at which the convex hull of `points` meets the vertical line at `x`, which it does.
Interval Crossing(std::span<const Point> points, double x) {
  Interval ys = {std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest()};
  for (const Point& left : points) {
    if (left.x > x) continue;
    for (const Point& right : points) {
      if (right.x < x) continue;
      const double y = left.x == right.x
                           ? left.y
                           : std::lerp(left.y, right.y, (x - left.x) / (right.x - left.x));
      ys = {std::min(ys.low, y), std::max(ys.high, y)};
    }
  }
  return ys;
}

// What `crossings` cover, less the ends that only a few of them do: those are an outlier's, or
// reach across a border. Thin cover further in stays, or rows would crowd round the real ones.
Intervals WithoutFringe(const Intervals& crossings) {
  std::vector<std::pair<double, int>> changes;
  for (const Interval& crossing : crossings) {
    changes.insert(changes.end(), {{crossing.low, 1}, {crossing.high, -1}});
  }
  std::ranges::sort(changes);
  Intervals covered;
  int depth = 0;
  bool is_connected = false;
  for (size_t i = 0; i + 1 < changes.size(); ++i) {
    depth += changes[i].second;
    if (depth == 0) is_connected = false;
    if (depth < kLeastHulls) continue;
    if (!is_connected) covered.push_back({.low = changes[i].first});
    covered.back().high = changes[i + 1].first;
    is_connected = true;
  }
  std::erase_if(covered, [](const Interval& part) { return part.low == part.high; });
  return covered;
}

// There is at least one point. A step of 1 in y is as long as one of `aspect` in x.
v1::Region FitRegion(std::vector<Point> points, double aspect) {
  std::ranges::sort(points);
  // A point that many rows share is part of the region wherever it lies, as (0, 0) for "unknown".
  std::set<Point> heaps;
  const size_t heap_rows = std::max(kLeastRowsInHeap, points.size() / kMostHeaps);
  for (size_t i = 0; i + heap_rows <= points.size(); ++i) {
    if (points[i] == points[i + heap_rows - 1]) heaps.insert(points[i]);
  }
  points.erase(std::ranges::unique(points).begin(), points.end());
  if (const size_t count = points.size(); count > kMostPoints) {
    for (size_t i = 0; i < kMostPoints; ++i)
      points[i] = points[i * (count - 1) / (kMostPoints - 1)];
    points.resize(kMostPoints);
  }

  // Each strip is judged by one line through it. The lines lie both where the points are dense
  // and at even steps.
  const auto steps = static_cast<size_t>(kStripsPerRootOfPoints / 2 * std::sqrt(points.size()));
  const size_t strays = points.size() / 200;
  std::vector<double> lines;
  for (size_t i = 0; i <= steps; ++i) {
    lines.push_back(points[i * (points.size() - 1) / steps].x);
    lines.push_back(std::lerp(points[strays].x, points[points.size() - 1 - strays].x,
                              static_cast<double>(i) / static_cast<double>(steps)));
  }
  for (const Point& heap : heaps) lines.push_back(heap.x);
  std::ranges::sort(lines);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());

  std::vector<Intervals> crossings(lines.size());
  for (int64_t i = 0; i < std::ssize(points); ++i) {
    const std::vector<Point> near = Neighbourhood(points, i, aspect);
    const auto [left, right] = std::ranges::minmax(near);
    for (auto line = std::ranges::lower_bound(lines, left.x);
         line != lines.end() && *line <= right.x; ++line) {
      crossings[line - lines.begin()].push_back(Crossing(near, *line));
    }
  }

  v1::Region region;
  region.set_right(lines.back());
  for (size_t i = 0; i < lines.size(); ++i) {
    v1::Region::Strip& strip = *region.add_strips();
    strip.set_left(i == 0 ? lines[0] : std::midpoint(lines[i - 1], lines[i]));
    Intervals parts = WithoutFringe(crossings[i]);
    for (auto heap = heaps.lower_bound({lines[i], -INFINITY});
         heap != heaps.end() && heap->x == lines[i]; ++heap) {
      parts.push_back({heap->y, heap->y});
    }
    for (const Interval& part : parts) {
      strip.add_bounds(part.low);
      strip.add_bounds(part.high);
    }
  }
  return region;
}

// The region of a few scattered points would only hold new ones close to them.
bool WouldCoverNewPoints(std::span<const Point> points, double aspect) {
  std::vector<Point> known;
  std::vector<Point> trials;
  for (size_t i = 0; i < points.size(); ++i) {
    // By lot, since rows may come in any pattern.
    (HashBelow(MixHash(0, i), kPointsPerTrial) == 0 ? trials : known).push_back(points[i]);
  }
  if (known.empty() || trials.empty()) return false;
  const v1::Region region = FitRegion(std::move(known), aspect);
  const auto missed =
      std::ranges::count_if(trials, [&](Point point) { return !Covers(region, point); });
  return static_cast<double>(missed) <= kMostMissed * static_cast<double>(trials.size());
}

double QuartileRange(const ColumnView& column) {
  const std::vector<int32_t>& codes = column.number_codes();
  return column.NumberOfCode(codes[codes.size() * 3 / 4]) -
         column.NumberOfCode(codes[codes.size() / 4]);
}

}  // namespace

std::vector<v1::Region> FitRegions(const ColumnView& x, const ColumnView& y,
                                   std::span<const int32_t> groups) {
  std::map<int32_t, std::vector<Point>> points_of_group;
  for (int64_t row = 0; row < x.rows(); ++row) {
    if (std::isunordered(x.number(row), y.number(row))) continue;
    points_of_group[groups.empty() ? 0 : groups[row]].push_back({x.number(row), y.number(row)});
  }
  std::vector<v1::Region> regions;
  for (auto& [group, points] : points_of_group) {
    const double aspect = QuartileRange(x) / QuartileRange(y);
    if (!WouldCoverNewPoints(points, aspect)) continue;
    regions.push_back(FitRegion(std::move(points), aspect));
    regions.back().set_piece(group);
  }
  return regions;
}

bool Covers(const v1::Region& region, Point point) {
  const auto next =
      std::ranges::upper_bound(region.strips(), point.x, {}, &v1::Region::Strip::left);
  if (next == region.strips().begin() || point.x > region.right()) return false;
  const auto& bounds = std::prev(next)->bounds();
  for (int i = 0; i < bounds.size(); i += 2) {
    if (Interval{bounds[i], bounds[i + 1]}.Contains(point.y)) return true;
  }
  return false;
}

}  // namespace tabgen
