// A functional dependency, with the support that the rows give it.
#pragma once

#include <vector>

namespace tabgen {

// Rules chance out, at odds of about 10,000 to 1 for the whole table.
inline constexpr double kSignificantEvidence = 9.2;

// The fields are those of v1::Dependency, with columns by index.
struct WeighedDependency {
  bool IsSignificant() const { return evidence >= kSignificantEvidence; }

  // In ascending order.
  std::vector<int> lhs;
  int rhs = 0;
  double evidence = 0;
  double coverage = 0;
  bool enforced = false;
};

}  // namespace tabgen
