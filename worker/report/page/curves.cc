// The page's line charts.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "worker/report/page/sections.h"
#include "worker/report/statistics.h"
#include "worker/report/verdict.h"

namespace tabgen::report {
namespace {

constexpr int kMostLossCharts = 120;

struct Point {
  double x = 0;
  double y = 0;
};

struct Curve {
  // The name of a colour in the style sheet.
  std::string colour;
  std::vector<Point> points;
};

struct LineChart {
  std::vector<Curve> curves;
  // What stands under the two ends.
  std::string start;
  std::string end;
  Point size;
};

Html Draw(LineChart chart) {
  Point low = {kNaN, kNaN};
  Point high = low;
  for (Curve& curve : chart.curves) {
    std::erase_if(curve.points, [](Point point) { return !std::isfinite(point.y); });
    for (const auto [x, y] : curve.points) {
      low = {std::fmin(low.x, x), std::fmin(low.y, y)};
      high = {std::fmax(high.x, x), std::fmax(high.y, y)};
    }
  }
  if (std::isnan(low.y)) return {};
  // A flat curve must look flat, and not as its noise magnified.
  constexpr double kLeastSpan = 0.15;
  const double lacking = std::max(0.0, kLeastSpan * high.y - (high.y - low.y));
  low.y -= lacking / 2;
  high.y += lacking / 2;
  const auto share = [](double value, double from, double to) {
    return from < to ? (value - from) / (to - from) : 0.5;
  };
  const auto [width, height] = chart.size;
  Html lines;
  for (const Curve& curve : chart.curves) {
    Html path;
    for (const auto [x, y] : curve.points) {
      // The step of no length draws a dot where a curve has a single point.
      path.Add("{}{} {}h0", path.empty() ? "M" : "L", width * share(x, low.x, high.x),
               height * (1 - share(y, low.y, high.y)));
    }
    lines.Add(R"css(<path class="line" style="--line:var(--{})" d="{}"/>)css", curve.colour, path);
  }
  return Html(R"(<svg viewBox="-38 -8 {} {}"><path class="rule" d="M0 0V{}H{}"/>{})"
              R"(<g text-anchor="end"><text x="-5" y="4">{}</text><text x="-5" y="{}">{}</text>)"
              R"(<text x="{}" y="{}">{}</text></g><text y="{}">{}</text></svg>)",
              width + 42, height + 26, height, width, lines, absl::StrFormat("%.3g", high.y),
              height, absl::StrFormat("%.3g", low.y), width, height + 14, chart.end, height + 14,
              chart.start);
}

Html LossChart(std::span<const v1::Validation> validations, int column) {
  Curve training = {"real-dot"};
  Curve held_out = {"synthetic"};
  for (const v1::Validation& validation : validations) {
    if (column >= validation.columns_size()) continue;
    const double step = validation.step();
    // Before the first step there is no training loss.
    if (step > 0) training.points.push_back({step, validation.columns(column).training()});
    held_out.points.push_back({step, validation.columns(column).validation()});
  }
  const v1::ColumnLoss& last = validations.back().columns(column);
  return Html(R"(<figure class="card loss"><figcaption><span title="{}">{}</span><b>{}</b>)"
              "</figcaption>{}</figure>",
              last.column(), last.column(), FigureText(last.validation()),
              Draw({.curves = {training, held_out},
                    .start = absl::StrCat("step ", validations.front().step()),
                    .end = absl::StrCat(validations.back().step()),
                    .size = {208, 80}}));
}

}  // namespace

Html LossCurves(std::span<const v1::Validation> validations) {
  if (validations.empty()) return {};
  Html charts;
  for (int i = 0; i < std::min(validations.back().columns_size(), kMostLossCharts); ++i) {
    charts.Add(LossChart(validations, i));
  }
  return charts.empty() ? charts : Html(R"(<div class="charts">{}</div>)", charts);
}

Html ProfileCurves(const v1::Evaluation& evaluation) {
  if (!evaluation.scorecards(0).has_profile()) return {};
  double greatest = 1;
  for (const v1::Scorecard& card : evaluation.scorecards()) {
    greatest = std::max(greatest, std::ranges::max(card.profile().ratios()));
  }
  LineChart chart = {.start = "the best loss",
                     .end = absl::StrFormat("%.3g times the best", greatest),
                     .size = {440, 170}};
  for (int i = 0; i < evaluation.scorecards_size(); ++i) {
    const auto& ratios = evaluation.scorecards(i).profile().ratios();
    Curve curve = {absl::StrCat("line", i % kLineColours), {{0, 0}}};
    for (int task = 0; task < ratios.size(); ++task) {
      curve.points.push_back({std::log(ratios[task]), 1.0 * task / ratios.size()});
      curve.points.push_back({std::log(ratios[task]), (task + 1.0) / ratios.size()});
    }
    curve.points.push_back({std::log(greatest), 1});
    chart.curves.push_back(curve);
  }
  return Html(R"(<figure class="card profiles">{}</figure>)", Draw(chart));
}

}  // namespace tabgen::report
