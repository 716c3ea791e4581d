#include "core/nested/place.h"

#include <algorithm>

#include "core/text_cells.h"

namespace tabgen {
namespace {

Place& ExpectStep(Place& place, const v1::PathStep& step) {
  if (!step.has_index()) {
    place.expected.members = true;
    return place.Member(step.key());
  }
  place.expected.tuple_size = std::max(place.expected.tuple_size, step.index() + 1);
  return place.Item();
}

void Expect(const v1::TableLayout& layout, Place& root) {
  for (const v1::Column& column : layout.columns()) {
    Place* place = &root;
    for (const v1::PathStep& step : column.storage().path()) place = &ExpectStep(*place, step);
    const v1::StoredType stored = column.storage().type();
    if (stored == v1::STORED_TYPE_OBJECT) {
      place->expected.object_column = true;
    } else if (stored == v1::STORED_TYPE_ARRAY || stored == v1::STORED_TYPE_MAP) {
      if (stored == v1::STORED_TYPE_MAP) place->MakeMap();
      place->expected.array_column = true;
      place->expected.item_columns = HasItems(column);
      if (HasItems(column)) Expect(column.items(), place->Item());
    } else {
      place->expected.scalar_column = true;
    }
  }
}

}  // namespace

Place& Place::Member(std::string_view name) {
  if (const auto found = members_by_key.find(name); found != members_by_key.end()) {
    return *found->second;
  }
  Place& member = *members.emplace_back(std::make_unique<Place>());
  member.key = name;
  members_by_key[member.key] = &member;
  return member;
}

Place& Place::Item() {
  if (item == nullptr) item = std::make_unique<Place>();
  return *item;
}

void Place::MakeMap() {
  is_map = true;
  first = nullptr;
  members_by_key.clear();
  members.clear();
  Item().Member("key");
  Item().Member("value");
}

void Place::ClearValues() {
  forms = {};
  scalars = {};
  object_count = 0;
  lengths = {};
  for (const auto& member : members) member->ClearValues();
  if (item != nullptr) item->ClearValues();
}

int64_t Place::CountPlaces() const {
  int64_t count = 1 + (item != nullptr ? item->CountPlaces() : 0);
  for (const auto& member : members) count += member->CountPlaces();
  return count;
}

Place ExpectedPlaces(const v1::TableLayout& layout) {
  Place root;
  if (layout.storage().format() != v1::FILE_FORMAT_UNSPECIFIED) Expect(layout, root);
  return root;
}

std::vector<Place*> MembersInOrder(const Place& object) {
  // For each member, how many of its predecessors are still to be placed, and whose it is.
  absl::flat_hash_map<const Place*, int64_t> awaited;
  absl::flat_hash_map<const Place*, std::vector<const Place*>> followers;
  std::vector<Place*> waiting;
  for (const auto& member : object.members) {
    waiting.push_back(member.get());
    awaited[member.get()] = std::ssize(member->predecessors);
    for (const Place* before : member->predecessors) followers[before].push_back(member.get());
  }
  std::vector<Place*> ordered;
  while (!waiting.empty()) {
    auto next = std::ranges::find(waiting, 0, [&](const Place* member) { return awaited[member]; });
    if (next == waiting.end()) next = waiting.begin();
    for (const Place* follower : followers[*next]) --awaited[follower];
    ordered.push_back(*next);
    waiting.erase(next);
  }
  return ordered;
}

}  // namespace tabgen
