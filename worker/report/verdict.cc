#include "worker/report/verdict.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

#include "core/quoted.h"

namespace tabgen::report {
namespace {

// With fewer rows on either side, the noise excuses nearly anything.
constexpr int64_t kFewestTellingRows = 30;

struct Wording {
  v1::Aspect aspect;
  // For each grade. Each follows "they", but for the first.
  std::array<std::string_view, v1::Grade_ARRAYSIZE> by_grade;
};

constexpr auto kWordings = std::to_array<Wording>({
    {v1::ASPECT_FIDELITY,
     {"Not measured.", "look like real rows", "differ somewhat from real rows",
      "are easy to tell from real rows"}},
    {v1::ASPECT_UTILITY,
     {"Not measured. It takes a target: a column for models to predict.",
      "teach a model as much as real rows do", "teach a model less than real rows do",
      "teach a model far less than real rows do"}},
    {v1::ASPECT_FACTS,
     {"No rule was checked.", "keep the rules that real rows keep",
      "sometimes break a rule that real rows keep", "often break a rule that real rows keep"}},
    {v1::ASPECT_PRIVACY,
     {"Not measured.", "show no sign of giving real rows away",
      "stay closer to real rows than they should", "give real data away"}},
});

// The worst grade that bears on an aspect, and the figure behind it.
struct Evidence {
  v1::Grade grade = v1::GRADE_UNSPECIFIED;
  std::string text;
};

Evidence FindEvidence(const v1::Scorecard& card, v1::Aspect aspect) {
  Evidence worst;
  for (const v1::Figure& figure : card.figures()) {
    if (figure.aspect() != aspect || figure.grade() <= worst.grade) continue;
    worst = {figure.grade(), absl::StrCat(figure.label(), ": ", FigureText(figure.value()))};
    if (!figure.has_real()) continue;
    absl::StrAppend(&worst.text, ", and ", FigureText(figure.real()), " for real rows");
  }
  if (aspect != v1::ASPECT_FACTS) return worst;
  for (const v1::RuleScore& rule : card.rules()) {
    if (rule.grade() <= worst.grade) continue;
    worst = {rule.grade(),
             rule.rate() == 0
                 ? "No row breaks any that was checked"
                 : absl::StrCat(PercentText(rule.rate()), " break ", Quoted(rule.name()), ", and ",
                                PercentText(rule.rate_real()), " of real rows")};
  }
  return worst;
}

std::string JoinClauses(std::span<const std::string_view> clauses) {
  if (clauses.size() == 1) return std::string(clauses.front());
  return absl::StrCat(absl::StrJoin(clauses.first(clauses.size() - 1), ", "), ", and ",
                      clauses.back());
}

// Names the findings that have the verdict's own grade.
std::string Headline(const v1::Verdict& verdict, bool holdout_seen) {
  if (verdict.grade() == v1::GRADE_UNSPECIFIED) return "Nothing was measured that can be judged.";
  std::vector<std::string_view> clauses;
  for (size_t i = 0; i < kWordings.size(); ++i) {
    if (verdict.findings(i).grade() != verdict.grade()) continue;
    clauses.push_back(kWordings[i].by_grade[verdict.grade()]);
  }
  if (verdict.grade() == v1::GRADE_GOOD) {
    return holdout_seen ? "These rows passed every check that was made, but without a holdout."
                        : "These rows passed every check that was made.";
  }
  return absl::StrCat(
      verdict.grade() == v1::GRADE_FAIR ? "Use these rows with care" : "Do not rely on these rows",
      ": they ", JoinClauses(clauses), ".");
}

}  // namespace

v1::Verdict ReachVerdict(const v1::Scorecard& card, const v1::Evaluation& evaluation) {
  v1::Verdict verdict;
  for (const auto& [aspect, by_grade] : kWordings) {
    const auto [grade, evidence] = FindEvidence(card, aspect);
    v1::Verdict::Finding& finding = *verdict.add_findings();
    finding.set_aspect(aspect);
    finding.set_grade(grade);
    finding.set_text(grade == v1::GRADE_UNSPECIFIED
                         ? std::string(by_grade[grade])
                         : absl::StrCat("They ", by_grade[grade], ". ", evidence, "."));
    verdict.set_grade(std::max(verdict.grade(), grade));
  }
  verdict.set_headline(Headline(verdict, evaluation.holdout_seen()));
  if (verdict.grade() == v1::GRADE_GOOD &&
      std::min(card.rows(), evaluation.holdout_rows()) < kFewestTellingRows) {
    verdict.set_grade(v1::GRADE_UNSPECIFIED);
    verdict.set_headline("There are too few rows to tell whether these can be trusted.");
  }
  return verdict;
}

std::string FigureText(double value) {
  if (std::abs(value) >= 1000) return absl::StrFormat("%.3g", value);
  // Rounding must not leave a minus before a zero.
  return absl::StrFormat("%.3f", std::abs(value) < 0.0005 ? 0 : value);
}

std::string PercentText(double share) {
  if (share > 0 && share < 0.0001) return "under 0.01%";
  return absl::StrFormat("%.*g%%", share < 0.1 ? 2 : 3, 100 * share);
}

std::string CountText(int64_t count) {
  if (count < 1000) return absl::StrCat(count);
  return absl::StrFormat("%s,%03d", CountText(count / 1000), count % 1000);
}

}  // namespace tabgen::report
