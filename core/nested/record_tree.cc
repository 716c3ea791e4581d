#include "core/nested/record_tree.h"

#include <algorithm>
#include <ranges>

#include "absl/container/flat_hash_set.h"

#include "core/reserved_cells.h"

namespace tabgen {
namespace {

bool Leads(const v1::PathStep& step, const RecordNode& node) {
  return step.has_index() ? node.index == step.index() : node.index < 0 && node.key == step.key();
}

// Columns stand in the order of the tree, so a step leads to the latest member or to a new one.
RecordNode& Enter(RecordNode& node, const v1::PathStep& step) {
  node.is_tuple = step.has_index();
  if (!node.members.empty() && Leads(step, node.members.back())) return node.members.back();
  return node.members.emplace_back(
      RecordNode{.key = step.key(), .index = step.has_index() ? step.index() : -1});
}

void AddColumns(const v1::TableLayout& layout, const std::vector<TextCells>& columns,
                bool outermost, RecordNode& root);

void AddArray(const v1::Column& column, const TextCells& cells, RecordNode& node) {
  node.lengths = &cells;
  node.is_map = column.storage().type() == v1::STORED_TYPE_MAP;
  if (!HasItems(column)) return;
  node.item = std::make_unique<RecordNode>();
  AddColumns(column.items(), cells.items, /*outermost=*/false, *node.item);
  node.item_offsets = {0};
  for (int64_t row = 0; row < cells.size(); ++row) {
    node.item_offsets.push_back(node.item_offsets.back() + ItemCount(cells[row]));
  }
}

void AddColumns(const v1::TableLayout& layout, const std::vector<TextCells>& columns,
                bool outermost, RecordNode& root) {
  for (int i = 0; i < layout.columns_size(); ++i) {
    const v1::Column& column = layout.columns(i);
    RecordNode* node = &root;
    for (const v1::PathStep& step : column.storage().path()) node = &Enter(*node, step);
    if (outermost && node == &root) node = &root.members.emplace_back(RecordNode{column.name()});

    const v1::StoredType stored = column.storage().type();
    if (stored == v1::STORED_TYPE_OBJECT) {
      node->objects = &columns[i];
    } else if (stored == v1::STORED_TYPE_ARRAY || stored == v1::STORED_TYPE_MAP) {
      AddArray(column, columns[i], *node);
    } else {
      node->scalars = &columns[i];
      node->column = &column;
      node->type = ValueTypeOf(column);
    }
  }
}

}  // namespace

RecordNode::Holds RecordNode::At(int32_t row) const {
  Holds empty = Holds::kUnreached;
  const auto is_there = [&](const TextCells* cells) {
    if (cells == nullptr) return false;
    const std::string_view cell = (*cells)[row];
    if (!IsReservedCell(cell)) return true;
    if (cell != kUnreachedCell) {
      empty = std::max(empty, cell == kAbsentCell ? Holds::kAbsent : Holds::kNull);
    }
    return false;
  };
  if (is_there(objects)) return Holds::kMembers;
  if (is_there(lengths)) return Holds::kItems;
  if (is_there(scalars)) return Holds::kScalar;
  if (objects != nullptr) return empty;
  // The object is always there, or its column was dropped and only its members can tell.
  const auto is_reached = [&](const RecordNode& node) { return node.At(row) != Holds::kUnreached; };
  return std::ranges::any_of(members, is_reached) ? Holds::kMembers : empty;
}

const RecordNode* RecordNode::Member(std::string_view name) const {
  const auto found = std::ranges::find(members, name, &RecordNode::key);
  return found == members.end() ? nullptr : &*found;
}

const RecordNode* RecordNode::Find(const v1::ColumnStorage& storage) const {
  const RecordNode* node = this;
  for (const v1::PathStep& step : storage.path()) {
    const auto found = std::ranges::find_if(
        node->members, [&](const RecordNode& member) { return Leads(step, member); });
    if (found == node->members.end()) return nullptr;
    node = &*found;
  }
  return node;
}

void RecordNode::ItemRows(int32_t row, std::vector<int32_t>& rows) const {
  if (item == nullptr) return;
  const auto all = std::views::iota(item_offsets[row], item_offsets[row + 1]);
  const RecordNode* const keys = is_map ? item->Member("key") : nullptr;
  if (is_map && keys == nullptr) return;
  // Items are drawn one by one, so two of a map's may have the same key.
  absl::flat_hash_set<std::string_view> taken;
  for (const int32_t i : all) {
    if (!is_map || keys->scalars == nullptr || taken.insert((*keys->scalars)[i]).second) {
      rows.push_back(i);
    }
  }
}

RecordNode BuildRecordTree(const TextRows& rows) {
  RecordNode root;
  AddColumns(rows.layout, rows.columns, /*outermost=*/true, root);
  return root;
}

}  // namespace tabgen
