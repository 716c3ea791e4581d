// Puts flat columns back into the tree that their records have, for the writers.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/text_cells.h"
#include "core/value_type.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// One place in the records. It is built from the columns that a layout has, whichever were dropped,
// and is a view of the layout and the cells.
struct RecordNode {
  enum class Holds { kUnreached, kAbsent, kNull, kScalar, kMembers, kItems };

  Holds At(int32_t row) const;

  // These give null if there is none.
  const RecordNode* Member(std::string_view name) const;
  const RecordNode* Find(const v1::ColumnStorage& storage) const;

  // Appends the rows of `item` that belong to `row`. A map's are those with a key of their own.
  void ItemRows(int32_t row, std::vector<int32_t>& rows) const;

  // What leads here from the node above.
  std::string_view key;
  int32_t index = -1;

  // The columns that describe this place. There are several if its values differ in kind.
  const TextCells* scalars = nullptr;
  const TextCells* objects = nullptr;
  const TextCells* lengths = nullptr;

  // Of the scalars.
  const v1::Column* column = nullptr;
  ValueType type = ValueType::kText;

  // An object's members, or the items of an array that always has the same length.
  std::vector<RecordNode> members;
  bool is_tuple = false;

  // Null for an array that is always empty. A map's item has the members `key` and `value`.
  std::unique_ptr<RecordNode> item;
  std::vector<int32_t> item_offsets;
  bool is_map = false;
};

// The node of the whole record.
RecordNode BuildRecordTree(const TextRows& rows);

}  // namespace tabgen
