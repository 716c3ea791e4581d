#include "core/column_builder.h"

#include <utility>

namespace tabgen {

int32_t ColumnBuilder::Enter(std::string_view value, uint32_t hash, Slot& free_slot) {
  const auto code = static_cast<int32_t>(values_.size());
  free_slot = {hash, code};
  values_.emplace_back(value);
  if (2 * values_.size() <= slots_.size()) return code;

  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  const size_t mask = slots_.size() - 1;
  for (const Slot slot : old) {
    if (slot.code < 0) continue;
    size_t i = slot.hash & mask;
    while (slots_[i].code >= 0) i = (i + 1) & mask;
    slots_[i] = slot;
  }
  return code;
}

TextColumn ColumnBuilder::Finish() {
  TextColumn column = {.values = std::move(values_), .codes = std::move(codes_)};
  *this = {};
  return column;
}

}  // namespace tabgen
