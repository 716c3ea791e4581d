// Nested records taken apart, with the values that stand in the same place kept together. The
// readers of JSON and of Arrow fill such a tree, and core/nested/flatten.h makes a table of it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

#include "core/column_builder.h"
#include "core/table.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// What stands in a place. The scalars come last.
enum class Form : uint8_t {
  kUnreached,
  kAbsent,
  kNull,
  kObject,
  kList,
  kString,
  kNumber,
  kBoolean
};

struct Place {
  // These add the place if it is new.
  Place& Member(std::string_view name);
  Place& Item();

  // Turns a place of objects into one of lists of `key` and `value`.
  void MakeMap();

  // Forgets the values here and below, but not the places.
  void ClearValues();

  // This one and all below it.
  int64_t CountPlaces() const;

  std::string key;
  // One for each time that the object or list round it was there. Trailing absences are left out.
  std::vector<Form> forms;

  ColumnBuilder scalars;
  // Set if the scalars are not text yet. It makes them so, and sets the column's storage.
  std::function<void(TextColumn&)> spell;

  int64_t object_count = 0;
  // In the order in which they first appeared.
  std::vector<std::unique_ptr<Place>> members;
  absl::flat_hash_map<std::string_view, Place*> members_by_key;
  // The members of the same object that were seen directly before this one.
  absl::flat_hash_set<const Place*> predecessors;
  // The member that came next the last time, and this object's first. They save most lookups.
  Place* next = nullptr;
  Place* first = nullptr;

  std::vector<int32_t> lengths;
  std::unique_ptr<Place> item;
  bool is_map = false;

  // What a known layout has here, and so must the table.
  struct Expected {
    bool members = false;
    bool scalar_column = false;
    bool object_column = false;
    bool array_column = false;
    bool item_columns = false;
    int32_t tuple_size = 0;
  } expected;
};

// The place of the records themselves, with all that the layout's columns lie in below it.
Place ExpectedPlaces(const v1::TableLayout& layout);

// The members in an order that agrees with every object, as far as these agree with each other.
std::vector<Place*> MembersInOrder(const Place& object);

}  // namespace tabgen
