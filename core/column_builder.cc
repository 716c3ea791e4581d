#include "core/column_builder.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "absl/base/prefetch.h"
#include "absl/hash/hash.h"

namespace tabgen {
namespace {

uint32_t Hash(std::string_view value) { return static_cast<uint32_t>(absl::HashOf(value)); }

}  // namespace

void ColumnBuilder::AddAll(std::span<const std::string_view> cells) {
  // A lookup waits for memory twice, for the slot and for the value. A group waits together.
  constexpr size_t kGroupSize = 32;
  std::array<uint32_t, kGroupSize> hashes;
  while (!cells.empty()) {
    const size_t count = std::min(kGroupSize, cells.size());
    const size_t mask = slots_.size() - 1;
    for (size_t i = 0; i < count; ++i) {
      hashes[i] = Hash(cells[i]);
      absl::PrefetchToLocalCache(&slots_[hashes[i] & mask]);
    }
    for (size_t i = 0; i < count; ++i) {
      const Slot slot = slots_[hashes[i] & mask];
      if (slot.code >= 0 && slot.hash == hashes[i]) absl::PrefetchToLocalCache(&values_[slot.code]);
    }
    for (size_t i = 0; i < count; ++i) codes_.push_back(CodeOf(cells[i], hashes[i]));
    cells = cells.subspan(count);
  }
}

int32_t ColumnBuilder::CodeOf(std::string_view value) { return CodeOf(value, Hash(value)); }

inline int32_t ColumnBuilder::CodeOf(std::string_view value, uint32_t hash) {
  const size_t mask = slots_.size() - 1;
  size_t i = hash & mask;
  for (; slots_[i].code >= 0; i = (i + 1) & mask) {
    if (slots_[i].hash == hash && values_[slots_[i].code] == value) return slots_[i].code;
  }
  const auto code = static_cast<int32_t>(values_.size());
  slots_[i] = {hash, code};
  values_.emplace_back(value);
  if (3 * values_.size() > 2 * slots_.size()) Grow();
  return code;
}

void ColumnBuilder::Grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  const size_t mask = slots_.size() - 1;
  for (const Slot slot : old) {
    if (slot.code < 0) continue;
    size_t i = slot.hash & mask;
    while (slots_[i].code >= 0) i = (i + 1) & mask;
    slots_[i] = slot;
  }
}

TextColumn ColumnBuilder::Finish() {
  TextColumn column = {.values = std::move(values_), .codes = std::move(codes_)};
  *this = {};
  return column;
}

}  // namespace tabgen
