// Sampled softmax. A vocabulary's head costs a small backbone several times its own work, so in
// training a word is only told apart from a few hundred rivals. Each logit is lowered by the log of
// its symbol's chance of being one, which leaves the best weights those of the whole softmax.
#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "worker/engine/sequences.h"

namespace tabgen {

struct Rivals {
  std::vector<int32_t> symbols;
  // For each of the slot's symbols.
  std::span<const float> log_chances;
};

// Thread-safe.
class RivalLottery {
 public:
  // Only the labels of lists, if there are many, take part.
  explicit RivalLottery(const Slot& slot);

  // No symbols if the slot takes no part. The result must not outlive the lottery.
  Rivals Draw(std::mt19937_64& random) const;

 private:
  std::vector<float> chances_;
  std::vector<float> log_chances_;
};

}  // namespace tabgen
