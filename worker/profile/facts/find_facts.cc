#include "worker/profile/facts/find_facts.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "core/cell_format.h"
#include "core/quoted.h"
#include "core/status_macros.h"
#include "worker/profile/facts/searches.h"

namespace tabgen {
namespace {

constexpr int64_t kBudgetPerSearch = 100'000'000;
constexpr int kMostFacts = 500;

using Names = std::set<std::string>;

// Chooses facts that do not get in each other's way, or in the dependencies'.
class Selection {
 public:
  Selection(v1::Profile& profile, bool may_reorder) : profile_(profile), may_reorder_(may_reorder) {
    for (const v1::Dependency& dependency : profile.dependencies()) {
      if (!dependency.enforced()) break;
      Names columns(dependency.lhs().begin(), dependency.lhs().end());
      if (ComesAfter(dependency.rhs(), columns)) {
        looked_up_.insert(dependency.rhs());
        prerequisites_[dependency.rhs()] = columns;
      }
      columns.insert(dependency.rhs());
      in_dependency_.insert(columns.begin(), columns.end());
      settled_.insert(columns);
    }
  }

  // Such a column has no choice left for a fact to limit.
  bool IsLookedUp(const std::string& column) const { return looked_up_.contains(column); }

  void Offer(v1::Fact fact) {
    const Names columns(fact.columns().begin(), fact.columns().end());
    if (profile_.facts_size() == kMostFacts || settled_.contains(columns)) return;
    if (!(fact.has_formula() ? TakeFormula(fact) : TakeLimit(fact, columns))) return;
    if (fact.has_formula() || fact.has_bands()) settled_.insert(columns);
    fact.set_enforced(true);
    *profile_.add_facts() = std::move(fact);
  }

 private:
  bool TakeFormula(const v1::Fact& fact) {
    const std::string& result = *fact.columns().rbegin();
    if (in_dependency_.contains(result) || computed_.contains(result) ||
        !PutBefore({fact.columns().begin(), fact.columns().end() - 1}, result)) {
      return false;
    }
    computed_.insert(result);
    return true;
  }

  // A computed column has the value that it has. Only whether it is missing can be limited.
  bool TakeLimit(const v1::Fact& fact, const Names& columns) {
    if (fact.has_support()) {
      if (std::ranges::any_of(columns,
                              [&](const auto& name) { return computed_.contains(name); })) {
        return false;
      }
      return columns.size() == 2 || (PutBefore({fact.columns(0)}, fact.columns(1)) &&
                                     PutBefore({fact.columns(0)}, fact.columns(2)));
    }
    if (fact.has_implication()) {
      return std::ranges::none_of(fact.implication().rules(), [&](const auto& rule) {
        return IsComputedNumber(fact.columns(0), rule.condition()) ||
               IsComputedNumber(fact.columns(1), rule.consequence());
      });
    }
    return std::ranges::none_of(columns, [&](const auto& name) {
      return computed_.contains(name) && ComesAfter(name, columns);
    });
  }

  bool IsComputedNumber(const std::string& name, const std::string& text) const {
    const auto& columns = profile_.layout().columns();
    return computed_.contains(name) &&
           ParseNumber(text, *std::ranges::find(columns, name, &v1::Column::name)).has_value();
  }

  bool ComesAfter(const std::string& column, const Names& others) const {
    const auto after = std::ranges::find(profile_.order(), column) + 1;
    return std::none_of(after, profile_.order().end(),
                        [&](const std::string& name) { return others.contains(name); });
  }

  // Moves `earlier` and all that must precede them to just before `column`, if they come after it.
  bool PutBefore(const Names& earlier, const std::string& column) {
    Names moving;
    for (std::vector<std::string> pending(earlier.begin(), earlier.end()); !pending.empty();) {
      const std::string name = pending.back();
      pending.pop_back();
      if (!moving.insert(name).second) continue;
      pending.insert(pending.end(), prerequisites_[name].begin(), prerequisites_[name].end());
    }
    if (moving.contains(column) || !(may_reorder_ || ComesAfter(column, moving))) return false;
    auto& order = *profile_.mutable_order();
    std::stable_partition(std::ranges::find(order, column), order.end(),
                          [&](const std::string& name) { return moving.contains(name); });
    prerequisites_[column].insert(earlier.begin(), earlier.end());
    return true;
  }

  v1::Profile& profile_;
  bool may_reorder_;
  Names in_dependency_;
  Names looked_up_;
  Names computed_;
  std::map<std::string, Names> prerequisites_;
  // Sets of columns about which nothing is left to say.
  std::set<Names> settled_;
};

absl::Status TurnOff(const std::string& name, v1::Profile& profile) {
  auto& facts = *profile.mutable_facts();
  auto& dependencies = *profile.mutable_dependencies();
  if (const auto fact = std::ranges::find(facts, name, &v1::Fact::name); fact != facts.end()) {
    fact->set_enforced(false);
    return absl::OkStatus();
  }
  const auto dependency = std::ranges::find(dependencies, name, DependencyName);
  if (dependency == dependencies.end()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "there is no fact ", Quoted(name), " to turn off; `profile` lists the table's facts"));
  }
  dependency->set_enforced(false);
  return absl::OkStatus();
}

}  // namespace

v1::Fact NewFact(std::string name, Columns columns) {
  v1::Fact fact;
  fact.set_name(std::move(name));
  for (const ColumnView* column : columns) fact.add_columns(column->name());
  return fact;
}

double RequiredEvidence(double candidates) { return 10 + std::log1p(candidates); }

std::string DependencyName(const v1::Dependency& dependency) {
  return absl::StrCat(
      dependency.lhs().empty() ? "(constant)" : absl::StrJoin(dependency.lhs(), ", "), " -> ",
      dependency.rhs());
}

absl::Status AddFacts(const Table& table, const v1::TableSpec& spec, WorkMeter& meter,
                      v1::Profile& profile) {
  Selection selection(profile, /*may_reorder=*/spec.order() != v1::COLUMN_ORDER_FILE);
  std::vector<ColumnView> views;
  views.reserve(table.columns.size());
  std::vector<const ColumnView*> columns;
  for (int i = 0; i < std::ssize(table.columns); ++i) {
    if (selection.IsLookedUp(table.columns[i].name)) continue;
    columns.push_back(&views.emplace_back(table.columns[i], profile.layout().columns(i)));
    meter.Spend(table.row_count());
  }
  // The searches that can change the order come first, since the others' facts depend on it.
  for (const auto search :
       {FindFormulas, FindSupports, FindBands, FindInequalities, FindImplications}) {
    if (columns.size() < 2) break;
    const int64_t budget = kBudgetPerSearch + 4 * table.row_count() * std::ssize(columns);
    for (v1::Fact& fact : search(columns, meter, meter.spent() + budget))
      selection.Offer(std::move(fact));
    RETURN_IF_ERROR(meter.status());
  }
  for (const std::string& name : spec.disabled_facts()) RETURN_IF_ERROR(TurnOff(name, profile));
  return absl::OkStatus();
}

}  // namespace tabgen
