// The verdict, and the page's tables.
#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "worker/report/page/sections.h"
#include "worker/report/verdict.h"

namespace tabgen::report {
namespace {

constexpr int kMostShownRules = 40;

// Also the names of their styles.
constexpr std::array<std::string_view, v1::Grade_ARRAYSIZE> kGrades = {"untested", "good", "fair",
                                                                       "poor"};
constexpr std::array<std::string_view, v1::Aspect_ARRAYSIZE> kAspects = {"", "Fidelity", "Utility",
                                                                         "Facts", "Privacy"};

Html Badge(v1::Grade grade) {
  return Html(R"(<span class="badge {}">{}</span>)", kGrades[grade], kGrades[grade]);
}

Html CategoryTable(const v1::RuleScore& rule) {
  if (rule.categories().empty()) return {};
  Html rows;
  for (const v1::RuleScore::Category& category : rule.categories()) {
    rows.Add("<tr><td>{}<td>{}<td>{}<td>{}", category.value(), CountText(category.rows()),
             PercentText(category.rate()), PercentText(category.rate_real()));
  }
  return Html(
      "<details><summary>By {}</summary><table><tr><th>Value<th>Rows<th>Synthetic<th>Real{}</table>"
      "</details>",
      rule.category_column(), rows);
}

}  // namespace

Html VerdictBanner(const v1::Verdict& verdict, const Html& about) {
  Html findings;
  for (const v1::Verdict::Finding& finding : verdict.findings()) {
    const std::pair<std::string_view, std::string_view> sentences =
        absl::StrSplit(finding.text(), absl::MaxSplits(". ", 1));
    findings.Add(R"(<div class="card"><h3>{} {}</h3><p>{}.</p><small>{}</small></div>)",
                 kAspects[finding.aspect()], Badge(finding.grade()),
                 absl::StripSuffix(sentences.first, "."), sentences.second);
  }
  return Html(R"(<h1 class="verdict {}">{}</h1>{}<div class="findings">{}</div>)",
              kGrades[verdict.grade()], verdict.headline(), about, findings);
}

Html FigureTable(const v1::Scorecard& card) {
  Html tables;
  // The rules have a table of their own.
  for (const v1::Aspect aspect : {v1::ASPECT_FIDELITY, v1::ASPECT_UTILITY, v1::ASPECT_PRIVACY}) {
    Html rows;
    for (const v1::Figure& figure : card.figures()) {
      if (figure.aspect() != aspect) continue;
      rows.Add(R"(<tr><td title="{}">{}<small>{}</small><td><b>{}</b><td>{}<td>{})", figure.key(),
               figure.label(), figure.caveat(), FigureText(figure.value()),
               figure.has_real() ? FigureText(figure.real()) : "",
               figure.grade() == v1::GRADE_UNSPECIFIED ? Html() : Badge(figure.grade()));
    }
    if (rows.empty()) continue;
    tables.Add(R"(<div class="card"><table><tr><th>{}<th>Synthetic<th>Real<th>{}</table></div>)",
               kAspects[aspect], rows);
  }
  return tables.empty() ? tables : Html(R"(<div class="tables">{}</div>)", tables);
}

Html RuleTable(const v1::Scorecard& card) {
  if (card.rules().empty()) return {};
  Html rows;
  for (int i = 0; i < std::min(card.rules_size(), kMostShownRules); ++i) {
    const v1::RuleScore& rule = card.rules(i);
    rows.Add("<tr><td>{}{}<td>{}<td><b>{}</b><td>{}<td>{}", rule.name(), CategoryTable(rule),
             rule.declared() ? "declared" : "discovered", PercentText(rule.rate()),
             PercentText(rule.rate_real()), Badge(rule.grade()));
  }
  if (card.rules_size() > kMostShownRules) {
    rows.Add(R"(<tr><td colspan="5">And {} more, which fare no worse.)",
             card.rules_size() - kMostShownRules);
  }
  return Html(R"(<div class="card rules"><table><tr><th>Rule<th>Source<th>Synthetic<th>Real<th>{})"
              "</table></div>",
              rows);
}

Html RankingTable(const v1::Evaluation& evaluation, std::span<const int> ranking) {
  Html header;
  for (const auto& finding : evaluation.scorecards(0).verdict().findings()) {
    header.Add("<th>{}", kAspects[finding.aspect()]);
  }
  Html rows;
  for (const int index : ranking) {
    const v1::Scorecard& card = evaluation.scorecards(index);
    rows.Add(R"css(<tr><td><i class="key" style="--line:var(--line{})"></i>)css"
             R"(<a href="#file{}">{}</a>)",
             index % kLineColours, index, card.name());
    rows.Add("<td><b>{}</b>", card.has_profile() ? FigureText(card.profile().aup()) : "");
    for (const auto& finding : card.verdict().findings())
      rows.Add("<td>{}", Badge(finding.grade()));
  }
  return Html(R"(<div class="card"><table><tr><th>File<th>AUP{}{}</table></div>)", header, rows);
}

}  // namespace tabgen::report
