#include "worker/profile/violations.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/quoted.h"
#include "core/status_macros.h"
#include "worker/profile/checks/judges.h"
#include "worker/profile/checks/paired_tables.h"
#include "worker/profile/facts/selection.h"
#include "worker/profile/fd/dependency.h"
#include "worker/profile/text_columns.h"

namespace tabgen {
namespace {

// A wide table may have thousands, and the profile lists the best first.
constexpr int kMostDiscovered = 100;
// Below this, few rows of another table would have a left side that the real rows have.
constexpr double kLeastCoverage = 0.5;
// Several columns also determine others by the mere rarity of their combinations.
constexpr double kLeastCoverageOfSeveral = 0.9;

bool IsWellSupported(const v1::Dependency& dependency) {
  const double least = dependency.lhs_size() > 1 ? kLeastCoverageOfSeveral : kLeastCoverage;
  return dependency.enforced() ||
         (dependency.evidence() >= kSignificantEvidence && dependency.coverage() >= least);
}

class Checker {
 public:
  Checker(const v1::Profile& profile, const Table& real, const Table& rows)
      : profile_(profile), tables_(profile.layout(), real, rows), rows_(rows.row_count()) {}

  absl::Status Check(const v1::Dependency& dependency) {
    RuleCheck check = {DependencyName(dependency),
                       {dependency.lhs().begin(), dependency.lhs().end()},
                       dependency.declared()};
    check.columns.push_back(dependency.rhs());
    ASSIGN_OR_RETURN(const auto columns, tables_.Find(check.columns));
    Add(std::move(check), JudgeOfDependency(columns));
    return absl::OkStatus();
  }

  absl::Status Check(const v1::Fact& fact) {
    RuleCheck check = {
        fact.name(), {fact.columns().begin(), fact.columns().end()}, fact.declared()};
    ASSIGN_OR_RETURN(const auto columns, tables_.Find(check.columns));
    ASSIGN_OR_RETURN(const Judge judge, JudgeOfFact(fact, columns, profile_));
    if (judge) Add(std::move(check), judge);
    return absl::OkStatus();
  }

  std::vector<RuleCheck> Finish() { return std::move(checks_); }

 private:
  void Add(RuleCheck check, const Judge& judge) {
    for (int64_t row = 0; row < rows_; ++row) {
      const Verdict verdict = judge(row);
      check.applies.push_back(verdict != Verdict::kSaysNothing);
      check.broken.push_back(verdict == Verdict::kBroken);
    }
    checks_.push_back(std::move(check));
  }

  const v1::Profile& profile_;
  PairedTables tables_;
  int64_t rows_;
  std::vector<RuleCheck> checks_;
};

// A row fares as the worst of its items does.
RuleCheck OfOwners(const RuleCheck& of_items, std::span<const int64_t> edges) {
  RuleCheck check = {of_items.name, of_items.columns, of_items.declared};
  for (size_t row = 0; row + 1 < edges.size(); ++row) {
    const auto any = [&](const std::vector<bool>& flags) {
      return std::count(flags.begin() + edges[row], flags.begin() + edges[row + 1], true) > 0;
    };
    check.applies.push_back(any(of_items.applies));
    check.broken.push_back(any(of_items.broken));
  }
  return check;
}

absl::Status CheckItems(const v1::Profile& of_items, const TextColumn& real, const Table& rows,
                        std::vector<RuleCheck>& checks) {
  const auto arrays = std::ranges::find(rows.columns, real.name, &TextColumn::name);
  if (arrays == rows.columns.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat("a table lacks the column ", Quoted(real.name), ", whose items have rules"));
  }
  // A table whose arrays are all empty has no table of items.
  const Table none = TakeRows(*real.items, {});
  const std::vector<int64_t> edges =
      arrays->items ? ItemEdges(*arrays) : std::vector<int64_t>(rows.row_count() + 1);
  ASSIGN_OR_RETURN(const std::vector<RuleCheck> item_checks,
                   CheckRows(of_items, *real.items, arrays->items ? *arrays->items : none));
  for (const RuleCheck& check : item_checks) checks.push_back(OfOwners(check, edges));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<RuleCheck>> CheckRows(const v1::Profile& profile, const Table& real,
                                                 const Table& rows) {
  Checker checker(profile, real, rows);
  for (int discovered = 0; const v1::Dependency& dependency : profile.dependencies()) {
    if (dependency.declared() || (IsWellSupported(dependency) && ++discovered <= kMostDiscovered)) {
      RETURN_IF_ERROR(checker.Check(dependency));
    }
  }
  for (const v1::Fact& fact : profile.facts()) RETURN_IF_ERROR(checker.Check(fact));
  std::vector<RuleCheck> checks = checker.Finish();
  for (const TextColumn& cells : real.columns) {
    const auto of_items = profile.items().find(cells.name);
    if (!cells.items || of_items == profile.items().end()) continue;
    RETURN_IF_ERROR(CheckItems(of_items->second, cells, rows, checks));
  }
  return checks;
}

absl::StatusOr<std::vector<RuleCheck>> CheckDeclared(const v1::Profile& profile,
                                                     const Table& table) {
  Checker checker(profile, table, table);
  for (const v1::Dependency& dependency : profile.dependencies()) {
    if (dependency.declared() && dependency.enforced()) RETURN_IF_ERROR(checker.Check(dependency));
  }
  for (const v1::Fact& fact : profile.facts()) {
    if (fact.declared()) RETURN_IF_ERROR(checker.Check(fact));
  }
  return checker.Finish();
}

}  // namespace tabgen
