// Chooses facts that can all be kept together, and with the enforced dependencies.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "tabgen/v1/profile.pb.h"
#include "tabgen/v1/spec.pb.h"

namespace tabgen {

// Such as `a, b -> c`.
std::string DependencyName(const v1::Dependency& dependency);

// Whether the model is to learn which rows break the fact. Fewer exceptions are typing errors or
// individuals, and a formula's are in its remainder.
inline bool HasLearnedExceptions(const v1::Fact& fact) {
  return !fact.declared() && !fact.has_formula() && fact.exceptions() >= 5;
}

// A column that is looked up or computed has no choice left for a fact to limit. It can only limit
// columns that come after it, so the selection changes the order where it may.
class Selection {
 public:
  // Makes room for the facts that `profile` has already, which are the declared ones and those of
  // nesting, and turns off the dependencies that the spec does. `profile` must outlive it.
  Selection(const v1::TableSpec& spec, v1::Profile& profile);

  // Adds the fact to the profile if it fits with those before it.
  void Offer(v1::Fact fact);

  // The names in the spec's `disabled_facts` that no dependency and no offered fact has had.
  const std::set<std::string>& unknown_names() const { return unknown_names_; }

 private:
  using Names = std::set<std::string>;

  void PlaceGivenFacts();
  void TakeDependency(v1::Dependency& dependency);
  void TakeDeclared(const v1::Fact& fact);

  bool Take(const v1::Fact& fact);
  bool TakeFormula(const v1::Fact& fact);
  bool TakeSupport(const v1::Fact& fact);
  bool TakeImplication(const v1::Fact& fact);
  bool TakeCalendar(const v1::Fact& fact) const;
  // For a fact about two columns, which limits whichever comes later.
  bool TakePair(const v1::Fact& fact);

  bool IsFixed(const std::string& column) const {
    return looked_up_.contains(column) || computed_.contains(column);
  }
  const v1::Column& ColumnNamed(const std::string& name) const;
  bool ComesAfter(const std::string& column, const Names& others) const;
  // `columns`, and all that must precede them.
  Names WithPrerequisites(const Names& columns) const;
  // Moves `earlier` and their prerequisites to just before `column`, if they come after it.
  void MoveBefore(const Names& earlier, const std::string& column);
  // The same where the order may change and no cycle comes of it. Returns whether they are before
  // it.
  bool PutBefore(const Names& earlier, const std::string& column);

  v1::Profile& profile_;
  bool may_reorder_;
  bool enforces_learned_;
  Names unknown_names_;
  Names in_dependency_;
  Names looked_up_;
  Names computed_;
  // The computed columns whose remainder is a gap, which leaves them a choice.
  Names ends_of_gaps_;
  // Columns that a declared rule allows too few of their values to be hit by computing them.
  Names narrowed_;
  std::map<std::string, Names> prerequisites_;
  // Sets of columns about which nothing is left to say.
  std::set<Names> settled_;
  // The columns of each listed fact, which no other of its kind need repeat.
  std::set<std::pair<v1::Fact::KindCase, Names>> listed_;
  int learned_ = 0;
  int64_t with_exceptions_ = 0;
};

}  // namespace tabgen
