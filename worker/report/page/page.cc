#include "worker/report/page/page.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "core/status_macros.h"
#include "worker/report/metrics/trend.h"
#include "worker/report/page/sections.h"
#include "worker/report/verdict.h"

namespace tabgen::report {
namespace {

Html Section(std::string_view title, const Html& introduction, const Html& contents) {
  if (contents.empty()) return {};
  return Html("\n<section><h2>{}</h2><p>{}</p>{}</section>", title, introduction, contents);
}

Html Keys(std::string_view grey, std::string_view blue) {
  return Html(R"(<i class="key real"></i>{} <i class="key"></i>{})", grey, blue);
}

// The best verdict first, and among equals the greatest area under the profile.
std::vector<int> Rank(const v1::Evaluation& evaluation) {
  std::vector<int> ranking(evaluation.scorecards_size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(ranking, {}, [&](int index) {
    const v1::Scorecard& card = evaluation.scorecards(index);
    const v1::Grade grade = card.verdict().grade();
    return std::tuple(grade == v1::GRADE_UNSPECIFIED, grade, -card.profile().aup());
  });
  return ranking;
}

Html About(const v1::Evaluation& evaluation, const v1::Scorecard& best) {
  Html about;
  if (evaluation.scorecards_size() > 1) {
    about.Add("The best of {} files. ", evaluation.scorecards_size());
  }
  about.Add("{} synthetic rows against the {} of {}, with {} real rows {}.", CountText(best.rows()),
            CountText(evaluation.real_rows()), evaluation.real_name(),
            CountText(evaluation.holdout_rows()),
            evaluation.holdout_seen() ? "standing in for a holdout" : "held out");
  if (!evaluation.target().empty()) about.Add(" Models predict {}.", evaluation.target());
  return Html(R"(<p class="about">{}</p>)", about);
}

Html Details(const v1::Scorecard& card, const Html& comparison) {
  return Html("{}{}{}",
              Section("Figures",
                      Html("Each stands beside what real rows score in the synthetic rows' place, "
                           "which is what good looks like."),
                      FigureTable(card)),
              Section("Rules", Html("The share of rows that break each."), RuleTable(card)),
              comparison);
}

// One file's details stand alone. Those of several are folded, but for the best one's.
Html Files(const v1::Evaluation& evaluation, std::span<const int> ranking,
           std::span<const Html> comparisons) {
  if (ranking.size() == 1) return Details(evaluation.scorecards(0), comparisons[0]);
  Html files = Section(
      "Ranking",
      Html("A file's curve is the share of the figures on which it comes within a factor of the "
           "best file. AUP is the area under it. The order is by verdict, and then by AUP."),
      Html(R"(<div class="tables">{}{}</div>)", RankingTable(evaluation, ranking),
           ProfileCurves(evaluation)));
  for (const int index : ranking) {
    const v1::Scorecard& card = evaluation.scorecards(index);
    const bool is_best = index == ranking.front();
    files.Add(R"(<details class="file" id="file{}"{}><summary>{}</summary>{}{}</details>)", index,
              is_best ? " open" : "", card.name(), is_best ? Html() : VerdictBanner(card.verdict()),
              Details(card, comparisons[index]));
  }
  return files;
}

Html Notes(const v1::Evaluation& evaluation) {
  Html notes;
  for (const std::string& note : evaluation.notes()) notes.Add("<li>{}</li>", note);
  return Html(
      "<ul>{}<li>These checks find what is known to go wrong. They are no proof that the "
      "rows are anonymous.</li></ul>",
      notes);
}

}  // namespace

absl::StatusOr<Html> DrawComparison(const Reference& reference, const Frame& synthetic,
                                    const v1::Scorecard& card) {
  std::vector<v1::PairScore> pairs;
  if (!card.pairs().empty()) {
    ASSIGN_OR_RETURN(pairs, FindWeakestPairs(reference, synthetic));
  }
  return Html(
      "{}{}{}",
      Section("Columns",
              Html("The weakest first, each with its shape score. Nothing is drawn that fewer than "
                   "{} rows hold. {}",
                   reference.privacy_threshold, Keys("real", "synthetic")),
              ColumnCharts(reference, synthetic, card)),
      Section(
          "Pairs",
          Html("How well the relation between each two columns is kept, from 0 to 1. Here both "
               "tables have the same bins, so the mean differs from the figure for pair trends."),
          HeatMap(reference, pairs)),
      Section("Weakest pairs",
              Html("A dot grows with its share of the rows. No dot stands for fewer than {}.",
                   reference.privacy_threshold),
              PairCharts(reference, synthetic, pairs)));
}

std::string RenderPage(const v1::Evaluation& evaluation, std::span<const Html> comparisons,
                       const v1::Profile& profile, std::span<const v1::Validation> validations) {
  const std::vector<int> ranking = Rank(evaluation);
  const v1::Scorecard& best = evaluation.scorecards(ranking.front());
  Html page(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Report on {}</title><style>{}</style></head><body>)",
            best.name(), StyleSheet());
  page.Add("<header><b>tabgen report</b><span>{}</span></header>", best.name());
  page.Add(VerdictBanner(best.verdict(), About(evaluation, best)));
  page.Add(Files(evaluation, ranking, comparisons));
  page.Add(Section("Order and dependencies",
                   Html("The real table's rules, and the order in which tabgen {} its columns.",
                        validations.empty() ? "would generate" : "generated"),
                   RuleGraph(profile)));
  page.Add(Section("Training",
                   Html("Each column's loss, in nats a row. {}", Keys("training", "held out")),
                   LossCurves(validations)));
  page.Add(Section("Notes", Html(), Notes(evaluation)));
  page.Add("</body></html>\n");
  return page.markup();
}

}  // namespace tabgen::report
