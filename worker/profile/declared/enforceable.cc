#include "worker/profile/declared/enforceable.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

#include "core/quoted.h"
#include "core/status_macros.h"
#include "worker/profile/violations.h"

namespace tabgen {
namespace {

int IndexOf(const PreparedTable& prepared, const std::string& name) {
  const std::vector<TextColumn>& columns = prepared.table.columns;
  return static_cast<int>(std::ranges::find(columns, name, &TextColumn::name) - columns.begin());
}

// A column that is unique in every sample determines all others unaided.
void ReleaseDependenciesOnKeys(PreparedTable& prepared) {
  const auto is_key = [&](const std::string& name) {
    return prepared.protection.columns[IndexOf(prepared, name)].IsUniqueInSamples();
  };
  for (v1::Dependency& dependency : *prepared.profile.mutable_dependencies()) {
    if (std::ranges::any_of(dependency.lhs(), is_key)) dependency.set_enforced(false);
  }
}

absl::Status CheckColumns(const PreparedTable& prepared, const RuleCheck& rule) {
  for (const std::string& name : rule.columns) {
    if (!prepared.HasStandIns(IndexOf(prepared, name))) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "the rule ", Quoted(rule.name), " cannot be kept, since the cells of column ", Quoted(name),
        " are made anew for each row; make it a public category, or leave the rule out"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckEnforceable(PreparedTable& prepared) {
  ReleaseDependenciesOnKeys(prepared);
  ASSIGN_OR_RETURN(const std::vector<RuleCheck> rules,
                   CheckDeclared(prepared.profile, prepared.table));
  std::vector<bool>& kept = prepared.kept_rows;
  kept.assign(prepared.table.row_count(), true);
  for (const RuleCheck& rule : rules) {
    RETURN_IF_ERROR(CheckColumns(prepared, rule));
    bool has_example = false;
    bool has_break = false;
    for (size_t row = 0; row < kept.size(); ++row) {
      has_break |= kept[row] && rule.broken[row];
      kept[row] = kept[row] && !rule.broken[row];
      has_example |= kept[row] && rule.applies[row];
    }
    if (has_example || !has_break) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "no row of the table keeps the rule ", Quoted(rule.name),
        &rule == rules.data() ? "" : " and those before it",
        ", or only rows whose values are protected do; correct it, or mark its columns public"));
  }
  return absl::OkStatus();
}

}  // namespace tabgen
