// The trend of every pair of columns.
#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

#include "worker/report/page/sections.h"
#include "worker/report/verdict.h"

namespace tabgen::report {
namespace {

constexpr size_t kMostColumns = 100;
// The darkest cell is this far below a perfect trend, or farther.
constexpr double kDarkestError = 0.3;
constexpr double kCharacterWidth = 6;
constexpr int kLabelCharacters = 18;
constexpr double kNarrowestWithFigure = 36;
constexpr double kWidestCell = 52;

// In the file's order. Of a wide table, those that are in the weakest pairs.
std::vector<std::string_view> ShownColumns(const Reference& reference,
                                           std::span<const v1::PairScore> pairs) {
  absl::flat_hash_set<std::string_view> chosen;
  for (const v1::PairScore& pair : pairs) {
    if (chosen.size() >= kMostColumns) break;
    chosen.insert(pair.first());
    chosen.insert(pair.second());
  }
  std::vector<std::string_view> names;
  for (const Feature& feature : reference.features.main) {
    if (chosen.contains(feature.name)) names.push_back(feature.name);
  }
  return names;
}

double Heat(double trend) { return 0.06 + 0.94 * std::min(1.0, (1 - trend) / kDarkestError); }

Html Legend() {
  Html legend;
  for (const double trend : {1.0, 0.9, 0.8, 1 - kDarkestError}) {
    legend.Add(R"(<i class="key heat" style="opacity:{}"></i>{} )", Heat(trend), trend);
  }
  return Html("<small>{} or less</small>", legend);
}

}  // namespace

Html HeatMap(const Reference& reference, std::span<const v1::PairScore> pairs) {
  const std::vector<std::string_view> names = ShownColumns(reference, pairs);
  if (names.empty()) return {};
  // The first column has no row of cells, and the last has no column of them.
  const int side = std::ssize(names) - 1;
  const double cell = std::clamp(900 / side, 11, static_cast<int>(kWidestCell));
  absl::flat_hash_map<std::string_view, int> places;
  double room = 0;
  Html drawing;
  for (int i = 0; i <= side; ++i) {
    places[names[i]] = i;
    const std::string label = Clipped(names[i], kLabelCharacters);
    room = std::max(room, 16 + kCharacterWidth * std::min<int>(label.size(), kLabelCharacters));
    if (i > 0) {
      drawing.Add(R"(<text x="-6" y="{}" text-anchor="end">{}</text>)", (i - 0.5) * cell + 3,
                  label);
    }
    if (i < side) {
      drawing.Add(
          R"svg(<text transform="translate({} {})rotate({})" text-anchor="end">{}</text>)svg",
          (i + 0.5) * cell + 3, side * cell + 8, cell < kNarrowestWithFigure ? -90 : -55, label);
    }
  }
  for (const v1::PairScore& pair : pairs) {
    if (!places.contains(pair.first()) || !places.contains(pair.second())) continue;
    const double x = places[pair.first()] * cell;
    const double y = (places[pair.second()] - 1) * cell;
    drawing.Add(R"(<rect class="heat" x="{}" y="{}" width="{}" height="{}" opacity="{}">)"
                "<title>{} and {}: {}</title></rect>",
                x, y, cell - 1, cell - 1, Heat(pair.trend()),
                Clipped(pair.first(), 2 * kLabelCharacters),
                Clipped(pair.second(), 2 * kLabelCharacters), FigureText(pair.trend()));
    if (cell < kNarrowestWithFigure) continue;
    drawing.Add(R"(<text class="ink" x="{}" y="{}" text-anchor="middle">{}</text>)", x + cell / 2,
                y + cell / 2 + 3, FigureText(pair.trend()));
  }
  const double extent = side * cell + room;
  return Html(R"(<div class="card drawing"><svg viewBox="{} 0 {} {}" width="{}">{}</svg>{}</div>)",
              -room, extent, extent, extent, drawing, Legend());
}

}  // namespace tabgen::report
