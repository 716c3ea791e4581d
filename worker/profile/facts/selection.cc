#include "worker/profile/facts/selection.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "core/cell_format.h"

namespace tabgen {
namespace {

constexpr int kMostFacts = 500;
// Each costs the model a position.
constexpr int64_t kMostWithExceptions = 8;

}  // namespace

std::string DependencyName(const v1::Dependency& dependency) {
  return absl::StrCat(
      dependency.lhs().empty() ? "(constant)" : absl::StrJoin(dependency.lhs(), ", "), " -> ",
      dependency.rhs());
}

Selection::Selection(const v1::TableSpec& spec, v1::Profile& profile)
    : profile_(profile),
      may_reorder_(spec.order() != v1::COLUMN_ORDER_FILE),
      unknown_names_(spec.disabled_facts().begin(), spec.disabled_facts().end()) {
  for (v1::Dependency& dependency : *profile.mutable_dependencies()) {
    const bool is_off =
        !unknown_names_.empty() && unknown_names_.erase(DependencyName(dependency)) > 0;
    if (!dependency.enforced()) continue;
    const Names lhs(dependency.lhs().begin(), dependency.lhs().end());
    Names columns = lhs;
    columns.insert(dependency.rhs());
    // Even when it is off, or it would come back as implications.
    settled_.insert(columns);
    dependency.set_enforced(!is_off);
    if (is_off) continue;
    in_dependency_.insert(columns.begin(), columns.end());
    if (ComesAfter(dependency.rhs(), lhs)) {
      looked_up_.insert(dependency.rhs());
      prerequisites_[dependency.rhs()].insert(lhs.begin(), lhs.end());
    }
  }
}

void Selection::Offer(v1::Fact fact) {
  const Names columns(fact.columns().begin(), fact.columns().end());
  if (profile_.facts_size() == kMostFacts || settled_.contains(columns)) return;
  fact.set_enforced(unknown_names_.erase(fact.name()) == 0);
  if (fact.enforced() && !Take(fact)) return;
  if (fact.has_formula() || fact.has_bands()) settled_.insert(columns);
  *profile_.add_facts() = std::move(fact);
}

bool Selection::Take(const v1::Fact& fact) {
  if (HasLearnedExceptions(fact) && with_exceptions_ == kMostWithExceptions) return false;
  bool taken = false;
  if (fact.has_formula()) {
    taken = TakeFormula(fact);
  } else if (fact.has_support()) {
    taken = TakeSupport(fact);
  } else if (fact.has_implication()) {
    taken = TakeImplication(fact);
  } else {
    // A computed column is coded by its remainder, so it has no labels for a band to name.
    taken = !(fact.has_bands() && computed_.contains(fact.columns(1))) &&
            TakePair(fact.columns(0), fact.columns(1));
  }
  with_exceptions_ += taken && HasLearnedExceptions(fact);
  return taken;
}

bool Selection::TakeFormula(const v1::Fact& fact) {
  const std::string& result = *fact.columns().rbegin();
  if (in_dependency_.contains(result) || computed_.contains(result) ||
      !PutBefore({fact.columns().begin(), fact.columns().end() - 1}, result)) {
    return false;
  }
  computed_.insert(result);
  return true;
}

bool Selection::TakeSupport(const v1::Fact& fact) {
  const int count = fact.columns_size();
  const std::string& x = fact.columns(count - 2);
  const std::string& y = fact.columns(count - 1);
  if (IsFixed(x) || IsFixed(y) || computed_.contains(fact.columns(0))) return false;
  return count == 2 || (PutBefore({fact.columns(0)}, x) && PutBefore({fact.columns(0)}, y));
}

bool Selection::TakeImplication(const v1::Fact& fact) {
  const auto& layout = profile_.layout().columns();
  // Whether a computed column is missing is still a choice.
  const auto is_fixed = [&](int index, const std::string& text) {
    const std::string& name = fact.columns(index);
    return computed_.contains(name) &&
           ParseNumber(text, *std::ranges::find(layout, name, &v1::Column::name));
  };
  for (const auto& rule : fact.implication().rules()) {
    if (is_fixed(0, rule.condition()) || is_fixed(1, rule.consequence())) return false;
  }
  // These are too many, and too often said twice, to change the order for.
  const bool second_is_later = ComesAfter(fact.columns(1), {fact.columns(0)});
  return !looked_up_.contains(fact.columns(second_is_later ? 1 : 0));
}

bool Selection::TakePair(const std::string& a, const std::string& b) {
  if (IsFixed(a)) return !IsFixed(b) && PutBefore({a}, b);
  return !IsFixed(b) || PutBefore({b}, a);
}

bool Selection::ComesAfter(const std::string& column, const Names& others) const {
  const auto after = std::ranges::find(profile_.order(), column) + 1;
  return std::none_of(after, profile_.order().end(),
                      [&](const std::string& name) { return others.contains(name); });
}

bool Selection::PutBefore(const Names& earlier, const std::string& column) {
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

}  // namespace tabgen
