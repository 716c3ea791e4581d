// The weakest pairs as scatter plots, in which a dot stands for all the rows of one bin.
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "worker/report/page/axis.h"
#include "worker/report/page/sections.h"
#include "worker/report/verdict.h"

namespace tabgen::report {
namespace {

constexpr size_t kMostCharts = 6;
constexpr int kLabelBins = 12;
constexpr double kMostNumberBins = 30;
constexpr double kSide = 190;
constexpr double kGap = 16;
// For the names of the bins.
constexpr double kLeftRoom = 96;
constexpr double kRoomForLabels = 72;
constexpr double kRoomForNumbers = 18;
constexpr int kNameCharacters = 15;

struct Grid {
  // For each of x's bins, all of y's.
  std::vector<double> Shares(const Frame& frame, int threshold) const {
    std::vector<int> cells = x.Bins(frame);
    std::ranges::transform(cells, y.Bins(frame), cells.begin(), [&](int across, int up) {
      return across < 0 || up < 0 ? -1 : across * y.size() + up;
    });
    return VisibleShares(cells, x.size() * y.size(), threshold);
  }

  // Of a place on the y axis, counted in bins. Numbers rise, and the commonest label is at the top.
  double Depth(double bins) const {
    return kSide * (y.feature().is_label() ? bins / y.size() : 1 - bins / y.size());
  }

  Axis x;
  Axis y;
};

Html Panel(const Grid& grid, std::span<const double> shares, double greatest) {
  const double width = kSide / grid.x.size();
  const double height = kSide / grid.y.size();
  Html panel(R"(<rect class="rule" width="{}" height="{}"/>)", kSide, kSide);
  for (int cell = 0; cell < std::ssize(shares); ++cell) {
    if (shares[cell] == 0) continue;
    const auto [across, up] = std::div(cell, grid.y.size());
    const double radius =
        std::min(width, height) / 2 * std::sqrt(shares[cell] / std::max(shares[cell], greatest));
    panel.Add(R"(<circle cx="{}" cy="{}" r="{}"/>)", (across + 0.5) * width, grid.Depth(up + 0.5),
              std::max(radius, 0.9));
  }
  for (const int bin : grid.x.NamedBins()) {
    const double x = (bin + grid.x.name_offset()) * width;
    const std::string name = Clipped(grid.x.Name(bin), kNameCharacters);
    if (grid.x.feature().is_label()) {
      panel.Add(
          R"svg(<text transform="translate({} {})rotate(-40)" text-anchor="end">{}</text>)svg",
          x + 3, kSide + 11, name);
    } else {
      panel.Add(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", x, kSide + 14, name);
    }
  }
  return panel;
}

Html Chart(const Reference& reference, const Frame& synthetic, const Grid& grid) {
  const std::vector<double> real = grid.Shares(reference.real, reference.privacy_threshold);
  const std::vector<double> drawn = grid.Shares(synthetic, reference.privacy_threshold);
  if (real.empty()) return Html("<small>Too few rows to show.</small>");
  // A dot for many labels at once must not dwarf all others.
  double greatest = 0;
  for (int cell = 0; cell < std::ssize(real); ++cell) {
    if (grid.x.IsOthers(cell / grid.y.size()) || grid.y.IsOthers(cell % grid.y.size())) continue;
    greatest = std::max({greatest, real[cell], drawn[cell]});
  }
  const double bottom_room = grid.x.feature().is_label() ? kRoomForLabels : kRoomForNumbers;
  Html names;
  for (const int bin : grid.y.NamedBins()) {
    names.Add(R"(<text x="-6" y="{}" text-anchor="end">{}</text>)",
              grid.Depth(bin + grid.y.name_offset()) + 3,
              Clipped(grid.y.Name(bin), kNameCharacters));
  }
  return Html(
      R"(<svg viewBox="{} -18 {} {}">{}<g class="real"><text y="-6">real</text>{}</g>)"
      R"svg(<g class="synthetic" transform="translate({})"><text y="-6">synthetic</text>)svg"
      "{}</g></svg>",
      -kLeftRoom, kLeftRoom + 2 * kSide + kGap + 4, kSide + bottom_room + 18, names,
      Panel(grid, real, greatest), kSide + kGap, Panel(grid, drawn, greatest));
}

Axis MakeAxis(const Reference& reference, const Frame& synthetic, std::string_view name) {
  const auto feature = std::ranges::find(reference.features.main, name, &Feature::name);
  // Bins so fine that most stay under the threshold would leave the chart empty.
  const double affordable = std::sqrt(reference.real.rows() / (2.0 * reference.privacy_threshold));
  return Axis(reference, synthetic, feature - reference.features.main.begin(),
              feature->is_label() ? kLabelBins : std::clamp(affordable, 3.0, kMostNumberBins));
}

}  // namespace

Html PairCharts(const Reference& reference, const Frame& synthetic,
                std::span<const v1::PairScore> pairs) {
  Html charts;
  for (const v1::PairScore& pair : pairs.first(std::min(pairs.size(), kMostCharts))) {
    Grid grid = {MakeAxis(reference, synthetic, pair.first()),
                 MakeAxis(reference, synthetic, pair.second())};
    // Labels are easier to read at the side.
    if (grid.x.feature().is_label()) std::swap(grid.x, grid.y);
    charts.Add(R"(<figure class="card pair"><figcaption><span>{} <em>against</em> {}</span>)"
               "<b>{}</b></figcaption>{}</figure>",
               grid.y.feature().name, grid.x.feature().name, FigureText(pair.trend()),
               Chart(reference, synthetic, grid));
  }
  return charts.empty() ? charts : Html(R"(<div class="charts wide">{}</div>)", charts);
}

}  // namespace tabgen::report
