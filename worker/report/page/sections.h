// The parts of the page. Each is empty if it has nothing to show, and has the file of its name.
#pragma once

#include <span>

#include "tabgen/v1/evaluation.pb.h"
#include "tabgen/v1/profile.pb.h"
#include "tabgen/v1/progress.pb.h"
#include "worker/report/frame.h"
#include "worker/report/page/html.h"
#include "worker/report/reference.h"

namespace tabgen::report {

// style.cc. The sheet has this many colours for lines: `--line0`, `--line1` and so on.
Html StyleSheet();
inline constexpr int kLineColours = 8;

// tables.cc. `about` stands between the headline and the findings.
Html VerdictBanner(const v1::Verdict& verdict, const Html& about = {});
Html FigureTable(const v1::Scorecard& card);
Html RuleTable(const v1::Scorecard& card);
// `ranking` has the scorecards' indexes, the best first.
Html RankingTable(const v1::Evaluation& evaluation, std::span<const int> ranking);

Html ColumnCharts(const Reference& reference, const Frame& synthetic, const v1::Scorecard& card);
// `pairs` has the weakest first.
Html HeatMap(const Reference& reference, std::span<const v1::PairScore> pairs);
Html PairCharts(const Reference& reference, const Frame& synthetic,
                std::span<const v1::PairScore> pairs);
Html RuleGraph(const v1::Profile& profile);

// curves.cc
Html LossCurves(std::span<const v1::Validation> validations);
Html ProfileCurves(const v1::Evaluation& evaluation);

}  // namespace tabgen::report
