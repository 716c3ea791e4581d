// The linear part of how a table's numbers go together, which has a closed form. Starting from it
// saves a network many steps, and on a small table many rows.
#pragma once

#include <vector>

#include "ATen/ATen.h"

#include "worker/engine/sequences.h"

namespace tabgen {

// [symbols].
at::Tensor SymbolCounts(const Slot& slot);

// [ordered symbols]: where the middle of each falls if the ranks are spread as a normal variable.
at::Tensor NormalScores(const Slot& slot);

// Each slot's regression on the slots before it, in normal scores. A symbol that is no number has
// the score 0, as has a slot that a row lacks. Of a slot that repeats, the first choice counts.
struct Copula {
  // [slots, slots], zero on and above the diagonal.
  at::Tensor coefficients;
  // [slots]: the standard deviation that is left.
  at::Tensor deviations;
};

Copula FitCopula(const std::vector<Slot>& slots, const Sequences& rows);

}  // namespace tabgen
