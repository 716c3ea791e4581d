// Each column's real and synthetic distribution.
#include <algorithm>
#include <numeric>
#include <vector>

#include "worker/report/page/axis.h"
#include "worker/report/page/sections.h"
#include "worker/report/verdict.h"

namespace tabgen::report {
namespace {

constexpr size_t kMostCharts = 120;
constexpr int kMostOpenCharts = 24;
constexpr int kLabelBins = 8;
constexpr int kNumberBins = 36;
constexpr int64_t kRowsPerNumberBin = 25;
constexpr double kWidth = 240;
constexpr double kHeight = 96;

struct Shares {
  std::vector<double> real;
  std::vector<double> synthetic;
  double greatest = 0;
};

Html LabelBars(const Axis& axis, const Shares& shares) {
  Html bars;
  for (int bin = 0; bin < axis.size(); ++bin) {
    if (shares.real[bin] + shares.synthetic[bin] == 0) continue;
    // A bar for many labels at once would dwarf all others.
    if (axis.IsOthers(bin)) {
      bars.Add("<span>{}</span><span>{} (real {})</span>", axis.Name(bin),
               PercentText(shares.synthetic[bin]), PercentText(shares.real[bin]));
      continue;
    }
    bars.Add(R"(<span title="{}">{}</span><span title="real {}, synthetic {}">)", axis.Name(bin),
             axis.Name(bin), PercentText(shares.real[bin]), PercentText(shares.synthetic[bin]));
    bars.Add(R"(<i class="real" style="width:{}%"></i><i style="width:{}%"></i></span>)",
             100 * shares.real[bin] / shares.greatest,
             100 * shares.synthetic[bin] / shares.greatest);
  }
  return Html(R"(<div class="bars">{}</div>)", bars);
}

// The outline of a histogram.
Html Steps(std::span<const double> shares, double greatest) {
  Html path("M0 {}", kHeight);
  for (size_t bin = 0; bin < shares.size(); ++bin) {
    path.Add("V{}H{}", kHeight * (1 - shares[bin] / greatest), kWidth * (bin + 1) / shares.size());
  }
  path.Add("V{}", kHeight);
  return path;
}

Html Histogram(const Axis& axis, const Shares& shares) {
  Html ticks;
  for (const int bin : axis.NamedBins()) {
    const double x = kWidth * (bin + axis.name_offset()) / axis.size();
    ticks.Add(R"(<path class="rule" d="M{} {}v4"/><text x="{}" y="{}" text-anchor="{}">{}</text>)",
              x, kHeight, x, kHeight + 16, x < 10 ? "start" : "middle", axis.Name(bin));
  }
  return Html(R"(<svg viewBox="-2 -4 {} {}"><path class="real" d="{}"/><path class="line" d="{}"/>)"
              "{}</svg>",
              kWidth + 10, kHeight + 24, Steps(shares.real, shares.greatest),
              Steps(shares.synthetic, shares.greatest), ticks);
}

Html Chart(const Reference& reference, const Frame& synthetic, int column) {
  const bool is_label = reference.features[column].is_label();
  const int number_bins =
      std::clamp<int64_t>(reference.real.rows() / kRowsPerNumberBin, 8, kNumberBins);
  const Axis axis(reference, synthetic, column, is_label ? kLabelBins : number_bins);
  const auto shares_of = [&](const Frame& frame) {
    return VisibleShares(axis.Bins(frame), axis.size(), reference.privacy_threshold);
  };
  Shares shares = {shares_of(reference.real), shares_of(synthetic)};
  for (int bin = 0; bin < axis.size() && !axis.IsOthers(bin); ++bin) {
    shares.greatest = std::max({shares.greatest, shares.real[bin], shares.synthetic[bin]});
  }
  if (shares.greatest == 0) return Html("<small>No value is common enough to show.</small>");
  return is_label ? LabelBars(axis, shares) : Histogram(axis, shares);
}

Html Remarks(const Feature& feature, const v1::ColumnScore& score) {
  constexpr double kLeastShownGap = 0.005;
  Html remarks;
  if (!feature.unit.empty() && !feature.column.has_time_format())
    remarks.Add("Length, in {}. ", feature.unit);
  if (!feature.is_label() && std::abs(score.missing_gap()) >= kLeastShownGap) {
    remarks.Add("Missing in {} {} of the rows.", PercentText(std::abs(score.missing_gap())),
                score.missing_gap() > 0 ? "more" : "less");
  }
  return remarks;
}

}  // namespace

Html ColumnCharts(const Reference& reference, const Frame& synthetic, const v1::Scorecard& card) {
  if (card.columns().empty()) return {};
  std::vector<int> columns(card.columns_size());
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::stable_sort(columns, {}, [&](int column) { return card.columns(column).shape(); });
  columns.resize(std::min(columns.size(), kMostCharts));
  Html open;
  Html folded;
  for (int place = 0; const int column : columns) {
    Html& charts = place++ < kMostOpenCharts ? open : folded;
    const v1::ColumnScore& score = card.columns(column);
    charts.Add(
        R"(<figure class="card column"><figcaption><span title="{}">{}</span>)"
        R"(<b title="real held-out rows: {}">{}</b></figcaption>{}<small>{}</small></figure>)",
        score.column(), score.column(), FigureText(score.shape_real()), FigureText(score.shape()),
        Chart(reference, synthetic, column), Remarks(reference.features[column], score));
  }
  Html all(R"(<div class="charts">{}</div>)", open);
  if (!folded.empty()) {
    all.Add(R"(<details class="more"><summary>{} more</summary><div class="charts">{}</div>)"
            "</details>",
            columns.size() - kMostOpenCharts, folded);
  }
  if (const int unshown = card.columns_size() - columns.size(); unshown > 0) {
    all.Add("<p>The other {} columns fare better.</p>", unshown);
  }
  return all;
}

}  // namespace tabgen::report
