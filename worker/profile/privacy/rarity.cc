#include "worker/profile/privacy/rarity.h"

#include <algorithm>

namespace tabgen {

int32_t PrivacyThreshold(const v1::TableSpec& spec) {
  constexpr int32_t kDefault = 5;
  return spec.privacy_threshold() > 0 ? spec.privacy_threshold() : kDefault;
}

std::vector<int32_t> Rarity::CountHolders(const TextColumn& cells) const {
  std::vector<Tally> tallies(cells.values.size());
  for (int64_t row = 0; row < std::ssize(cells.codes); ++row) {
    tallies[cells.codes[row]].Add(HolderOf(row));
  }
  std::vector<int32_t> holders(tallies.size());
  std::ranges::transform(tallies, holders.begin(), &Tally::count);
  return holders;
}

}  // namespace tabgen
