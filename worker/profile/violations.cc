#include "worker/profile/violations.h"

#include <cstdint>
#include <utility>

#include "core/status_macros.h"
#include "worker/profile/checks/judges.h"
#include "worker/profile/checks/paired_tables.h"
#include "worker/profile/facts/selection.h"
#include "worker/profile/fd/dependency.h"

namespace tabgen {
namespace {

// A wide table may have thousands, and the profile lists the best first.
constexpr int kMostDiscovered = 100;
// Below this, few rows of another table would have a left side that the real rows have.
constexpr double kLeastCoverage = 0.5;

bool IsWellSupported(const v1::Dependency& dependency) {
  return dependency.enforced() ||
         (dependency.evidence() >= kSignificantEvidence && dependency.coverage() >= kLeastCoverage);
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
  return checker.Finish();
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
