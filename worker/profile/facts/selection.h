// Chooses facts that can all be kept together, and with the enforced dependencies.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "tabgen/v1/profile.pb.h"
#include "tabgen/v1/spec.pb.h"

namespace tabgen {

// Such as `a, b -> c`.
std::string DependencyName(const v1::Dependency& dependency);

// Whether the model is to learn which rows break the fact. Fewer exceptions are typing errors or
// individuals, and a formula's are in its remainder.
inline bool HasLearnedExceptions(const v1::Fact& fact) {
  return !fact.has_formula() && fact.exceptions() >= 5;
}

// A column that is looked up or computed has no choice left for a fact to limit. It can only limit
// columns that come after it, so the selection changes the order where it may.
class Selection {
 public:
  // Turns off the dependencies that the spec names. `profile` must outlive the selection.
  Selection(const v1::TableSpec& spec, v1::Profile& profile);

  // Adds the fact to the profile if it fits with those before it.
  void Offer(v1::Fact fact);

  // The names in the spec's `disabled_facts` that no dependency and no offered fact has had.
  const std::set<std::string>& unknown_names() const { return unknown_names_; }

 private:
  using Names = std::set<std::string>;

  bool Take(const v1::Fact& fact);
  bool TakeFormula(const v1::Fact& fact);
  bool TakeSupport(const v1::Fact& fact);
  bool TakeImplication(const v1::Fact& fact);
  // For a fact about two columns, which limits whichever comes later.
  bool TakePair(const std::string& a, const std::string& b);

  bool IsFixed(const std::string& column) const {
    return looked_up_.contains(column) || computed_.contains(column);
  }
  bool ComesAfter(const std::string& column, const Names& others) const;
  // Moves `earlier`, and all that must precede them, to just before `column` if they come after it.
  bool PutBefore(const Names& earlier, const std::string& column);

  v1::Profile& profile_;
  bool may_reorder_;
  Names unknown_names_;
  Names in_dependency_;
  Names looked_up_;
  Names computed_;
  std::map<std::string, Names> prerequisites_;
  // Sets of columns about which nothing is left to say.
  std::set<Names> settled_;
  int64_t with_exceptions_ = 0;
};

}  // namespace tabgen
