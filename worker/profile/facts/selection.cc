#include "worker/profile/facts/selection.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "core/cell_format.h"
#include "worker/profile/timetable.h"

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
      may_reorder_(spec.order() == v1::COLUMN_ORDER_UNSPECIFIED ||
                   spec.order() == v1::COLUMN_ORDER_FD),
      enforces_learned_(!spec.disable_learned_facts()),
      unknown_names_(spec.disabled_facts().begin(), spec.disabled_facts().end()) {
  PlaceGivenFacts();
  for (v1::Dependency& dependency : *profile.mutable_dependencies()) TakeDependency(dependency);
  for (const v1::Fact& fact : profile.facts()) {
    unknown_names_.erase(fact.name());
    if (fact.declared()) TakeDeclared(fact);
  }
}

void Selection::PlaceGivenFacts() {
  for (const v1::Fact& fact : profile_.facts()) {
    if (!fact.has_nesting()) continue;
    MoveBefore({fact.columns(0)}, fact.columns(1));
    settled_.insert({fact.columns(0), fact.columns(1)});
  }
  // Masking a late column would leave the earlier ones as they are in the rows that break the rule.
  for (const v1::Fact& fact : profile_.facts()) {
    const bool cuts_deep =
        fact.columns_size() == 1 && 20 * fact.exceptions() > profile_.row_count();
    if (!cuts_deep || !may_reorder_) continue;
    const Names moving = WithPrerequisites({fact.columns(0)});
    std::ranges::stable_partition(*profile_.mutable_order(),
                                  [&](const std::string& name) { return moving.contains(name); });
  }
}

void Selection::TakeDependency(v1::Dependency& dependency) {
  const bool is_named =
      !unknown_names_.empty() && unknown_names_.erase(DependencyName(dependency)) > 0;
  if (!dependency.enforced()) return;
  const Names lhs(dependency.lhs().begin(), dependency.lhs().end());
  Names columns = lhs;
  columns.insert(dependency.rhs());
  // Even when it is off, or it would come back as implications.
  settled_.insert(columns);
  const bool follows_from_nesting =
      lhs.size() == 1 && ColumnNamed(dependency.rhs()).type() == v1::COLUMN_TYPE_OBJECT &&
      ColumnNamed(*lhs.begin()).storage().parent() == dependency.rhs();
  dependency.set_enforced(dependency.declared() ||
                          (enforces_learned_ && !is_named && !follows_from_nesting));
  if (!dependency.enforced()) return;
  in_dependency_.insert(columns.begin(), columns.end());
  if (ComesAfter(dependency.rhs(), lhs)) {
    looked_up_.insert(dependency.rhs());
    prerequisites_[dependency.rhs()].insert(lhs.begin(), lhs.end());
  }
}

// It is kept in any order, so a better one is only tried for.
void Selection::TakeDeclared(const v1::Fact& fact) {
  const Names columns(fact.columns().begin(), fact.columns().end());
  listed_.emplace(fact.kind_case(), columns);
  if (2 * fact.exceptions() > profile_.row_count())
    narrowed_.insert(columns.begin(), columns.end());
  if (fact.has_inequality()) TakePair(fact);
  if (fact.has_polygon()) TakeSupport(fact);
}

void Selection::Offer(v1::Fact fact) {
  // A gap's other starts only stand in for the first.
  const Names columns = fact.formula().gap() ? Names{fact.columns(0), *fact.columns().rbegin()}
                                             : Names(fact.columns().begin(), fact.columns().end());
  const bool is_repeat = !fact.has_implication() && listed_.contains({fact.kind_case(), columns});
  if (learned_ == kMostFacts || is_repeat || settled_.contains(columns)) return;
  fact.set_enforced(unknown_names_.erase(fact.name()) == 0 && enforces_learned_);
  if (fact.enforced() && !Take(fact)) return;
  if ((fact.has_formula() && !fact.formula().gap()) || fact.has_bands()) settled_.insert(columns);
  listed_.emplace(fact.kind_case(), columns);
  ++learned_;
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
  } else if (fact.has_calendar()) {
    taken = TakeCalendar(fact);
  } else {
    // A computed column is coded by its remainder, so it has no labels for a band to name.
    taken = !(fact.has_bands() && computed_.contains(fact.columns(1))) && TakePair(fact);
  }
  with_exceptions_ += taken && HasLearnedExceptions(fact);
  return taken;
}

bool Selection::TakeFormula(const v1::Fact& fact) {
  const std::string& result = *fact.columns().rbegin();
  if (in_dependency_.contains(result) || computed_.contains(result) || narrowed_.contains(result) ||
      !PutBefore({fact.columns().begin(), fact.columns().end() - 1}, result)) {
    return false;
  }
  computed_.insert(result);
  if (fact.formula().gap()) ends_of_gaps_.insert(result);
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
  // Whether a computed column is missing is still a choice.
  const auto is_fixed = [&](int index, const std::string& text) {
    const std::string& name = fact.columns(index);
    return computed_.contains(name) && ParseNumber(text, ColumnNamed(name));
  };
  for (const auto& rule : fact.implication().rules()) {
    if (is_fixed(0, rule.condition()) || is_fixed(1, rule.consequence())) return false;
  }
  // These are too many, and too often said twice, to change the order for.
  const bool second_is_later = ComesAfter(fact.columns(1), {fact.columns(0)});
  return !looked_up_.contains(fact.columns(second_is_later ? 1 : 0));
}

// The end of a gap gets its weekday and hour from its start, and is only kept out of closed times.
bool Selection::TakeCalendar(const v1::Fact& fact) const {
  const std::string& name = fact.columns(0);
  const int64_t rows = profile_.row_count() - ColumnNamed(name).missing_count();
  return !IsFixed(name) || (ends_of_gaps_.contains(name) && HasClosedTimes(fact.calendar(), rows));
}

bool Selection::TakePair(const v1::Fact& fact) {
  const auto is_fixed = [&](const std::string& name) {
    return IsFixed(name) && !(fact.has_inequality() && ends_of_gaps_.contains(name));
  };
  const std::string& a = fact.columns(0);
  const std::string& b = fact.columns(1);
  if (is_fixed(a)) return !is_fixed(b) && PutBefore({a}, b);
  return !is_fixed(b) || PutBefore({b}, a);
}

const v1::Column& Selection::ColumnNamed(const std::string& name) const {
  return *std::ranges::find(profile_.layout().columns(), name, &v1::Column::name);
}

bool Selection::ComesAfter(const std::string& column, const Names& others) const {
  const auto after = std::ranges::find(profile_.order(), column) + 1;
  return std::none_of(after, profile_.order().end(),
                      [&](const std::string& name) { return others.contains(name); });
}

Selection::Names Selection::WithPrerequisites(const Names& columns) const {
  Names all;
  for (std::vector<std::string> pending(columns.begin(), columns.end()); !pending.empty();) {
    const std::string name = pending.back();
    pending.pop_back();
    const auto found = prerequisites_.find(name);
    if (all.insert(name).second && found != prerequisites_.end()) {
      pending.insert(pending.end(), found->second.begin(), found->second.end());
    }
  }
  return all;
}

void Selection::MoveBefore(const Names& earlier, const std::string& column) {
  const Names moving = WithPrerequisites(earlier);
  auto& order = *profile_.mutable_order();
  std::stable_partition(std::ranges::find(order, column), order.end(),
                        [&](const std::string& name) { return moving.contains(name); });
  prerequisites_[column].insert(earlier.begin(), earlier.end());
}

bool Selection::PutBefore(const Names& earlier, const std::string& column) {
  const Names moving = WithPrerequisites(earlier);
  if (moving.contains(column) || !(may_reorder_ || ComesAfter(column, moving))) return false;
  MoveBefore(earlier, column);
  return true;
}

}  // namespace tabgen
