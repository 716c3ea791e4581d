#include "client/cli/profile/profile_text.h"

#include <format>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

#include "client/cli/display.h"
#include "client/cli/layout_display.h"
#include "client/cli/printable.h"
#include "core/quoted.h"
#include "core/reserved_cells.h"

namespace tabgen {
namespace {

constexpr int kShownDependencies = 20;
constexpr int kShownRules = 3;

// What a fact's name leaves out.
std::string Detail(const v1::Fact& fact) {
  std::vector<std::string> parts;
  for (const auto& rule : fact.implication().rules()) {
    parts.push_back(absl::StrCat(rule.negated() ? "not " : "", Quoted(rule.condition()), " => ",
                                 Quoted(rule.consequence())));
  }
  for (const auto& band : fact.bands().bands()) {
    std::string range = band.has_low() ? std::format("from {} ", band.low()) : "";
    if (band.has_high()) range += std::format("to {} ", band.high());
    parts.push_back(absl::StrCat(range, "=> ", Quoted(band.label())));
  }
  if (const int64_t hidden = std::ssize(parts) - kShownRules; hidden > 0) {
    parts.resize(kShownRules);
    parts.push_back(absl::StrCat("and ", hidden, " more"));
  }
  // Without their mark, reserved cells read as `null` and `absent`.
  return absl::StrReplaceAll(absl::StrJoin(parts, ", "), {{kReservedMark, ""}});
}

// Whether a dependency or a fact is enforced.
const char* Standing(const auto& rule) {
  if (rule.declared()) return "declared";
  return rule.enforced() ? "yes" : "no";
}

void PrintProtection(const v1::TableLayout& layout, std::ostream& out) {
  const std::vector<NamedColumn> columns = AllColumns(layout);
  const auto is_protected = [](const NamedColumn& one) {
    return one.column->protected_share() > 0;
  };
  if (std::ranges::none_of(columns, is_protected)) return;
  out << "\nProtected cells are too rare or too personal to be reproduced. If a column is no "
         "secret, "
         "name it\nwith --public.\n";
}

void PrintDependencies(const v1::Profile& profile, std::ostream& out) {
  out << "\nMinimal functional dependencies: " << profile.dependency_count() << "\n";
  if (!profile.complete()) {
    out << "Incomplete: the search ran out of its budget. These hold, but there may be more.\n";
  }
  DisplayRows rows = {{"DEPENDENCY", "EVIDENCE", "ENFORCED"}};
  for (const v1::Dependency& fd : profile.dependencies() | std::views::take(kShownDependencies)) {
    rows.push_back({absl::StrCat(fd.lhs().empty() ? "(constant)" : "", DependencyName(fd)),
                    std::format("{:8.1f}", fd.evidence()), Standing(fd)});
  }
  if (rows.size() > 1) out << "\n" << FormatTable(rows);
  if (const int64_t hidden = profile.dependency_count() - (std::ssize(rows) - 1); hidden > 0) {
    out << "... and " << hidden << " more, which --json lists\n";
  }
}

// Adds the facts of a table, and the enforced dependencies and the facts of its arrays' items.
void AddFacts(const v1::Profile& profile, const std::string& place, DisplayRows& rows) {
  for (const v1::Fact& fact : profile.facts()) {
    if (fact.has_nesting()) continue;  // The columns' names show it.
    rows.push_back(
        {place + fact.name(), absl::StrCat(fact.exceptions()), Standing(fact), Detail(fact)});
  }
  for (const v1::Column& column : profile.layout().columns()) {
    const auto items = profile.items().find(column.name());
    if (column.type() != v1::COLUMN_TYPE_ARRAY || items == profile.items().end()) continue;
    const std::string inner = absl::StrCat(place, column.name(), "[]: ");
    for (const v1::Dependency& fd : items->second.dependencies()) {
      if (fd.enforced() && !fd.lhs().empty())
        rows.push_back({inner + DependencyName(fd), "0", "yes"});
    }
    AddFacts(items->second, inner, rows);
  }
}

}  // namespace

std::string DependencyName(const v1::Dependency& dependency) {
  return absl::StrCat(absl::StrJoin(dependency.lhs(), ", "), " -> ", dependency.rhs());
}

void PrintProfile(const v1::Profile& profile, std::ostream& out) {
  const v1::TableLayout& layout = profile.layout();
  out << Count(profile.row_count(), "row") << " and " << Count(layout.columns_size(), "column")
      << ", as " << DescribeFile(layout) << "\n\n"
      << FormatColumns(layout);
  PrintProtection(layout, out);
  PrintDependencies(profile, out);
  DisplayRows facts = {{"FACT", "EXCEPTIONS", "ENFORCED", "DETAIL"}};
  AddFacts(profile, "", facts);
  if (facts.size() > 1) out << "\n" << FormatTable(facts);
  out << "\nGeneration order: " << Printable(absl::StrJoin(profile.order(), ", ")) << "\n";
}

}  // namespace tabgen
