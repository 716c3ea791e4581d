#include "worker/engine/rivals.h"

#include <algorithm>
#include <cmath>

namespace tabgen {
namespace {

// A little more than there are on average, since no symbol counts twice.
constexpr double kRivals = 512;
constexpr size_t kLeastSymbols = 1024;

// Rare words are rivals more often than they occur, or their chances would be learned slowly.
double Weight(const Symbol& symbol) { return std::pow(std::max<int64_t>(symbol.count, 1), 0.75); }

}  // namespace

RivalLottery::RivalLottery(const Slot& slot) {
  if (!slot.is_part || slot.ordered_symbols > 0 || slot.symbols.size() < kLeastSymbols) return;
  double total = 0;
  for (const Symbol& symbol : slot.symbols) total += Weight(symbol);
  for (const Symbol& symbol : slot.symbols) {
    chances_.push_back(static_cast<float>(std::min(1.0, kRivals * Weight(symbol) / total)));
    log_chances_.push_back(std::log(chances_.back()));
  }
}

Rivals RivalLottery::Draw(std::mt19937_64& random) const {
  Rivals rivals = {.log_chances = log_chances_};
  for (int32_t symbol = 0; symbol < std::ssize(chances_); ++symbol) {
    if (std::bernoulli_distribution(chances_[symbol])(random)) rivals.symbols.push_back(symbol);
  }
  return rivals;
}

}  // namespace tabgen
