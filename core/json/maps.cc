#include "core/json/maps.h"

#include <algorithm>
#include <cstdint>

namespace tabgen {
namespace {

constexpr int64_t kFewestMapKeys = 32;
// A key is rare if fewer objects have it than this, or than this share of them.
constexpr int64_t kRareCount = 5;
constexpr double kRareShare = 0.01;

bool LooksLikeMap(const Place& place) {
  const bool has_list_items = place.item != nullptr && !place.item->forms.empty();
  if (std::ssize(place.members) < kFewestMapKeys || place.expected.members || has_list_items) {
    return false;
  }
  const auto is_rare = [&](const auto& member) {
    const int64_t count =
        std::ssize(member->forms) - std::ranges::count(member->forms, Form::kAbsent);
    return 2 * count <= place.object_count &&
           (count < kRareCount || count < kRareShare * place.object_count);
  };
  return 4 * std::ranges::count_if(place.members, is_rare) > 3 * std::ssize(place.members);
}

bool Visit(Place& place) {
  if (!LooksLikeMap(place)) return FindMaps(place);
  place.MakeMap();
  return true;
}

}  // namespace

bool FindMaps(Place& records) {
  bool found = records.item != nullptr && Visit(*records.item);
  for (const auto& member : records.members) found |= Visit(*member);
  return found;
}

}  // namespace tabgen
