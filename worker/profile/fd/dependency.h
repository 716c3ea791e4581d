// A functional dependency, with the support that the rows give it.
#pragma once

#include <vector>

namespace tabgen {

// The fields are those of v1::Dependency, with columns by index.
struct WeighedDependency {
  // Whether chance is ruled out, at odds of about 10,000 to 1 for the whole table.
  bool IsSignificant() const { return evidence >= 9.2; }

  // In ascending order.
  std::vector<int> lhs;
  int rhs = 0;
  double evidence = 0;
  double coverage = 0;
  bool enforced = false;
};

}  // namespace tabgen
