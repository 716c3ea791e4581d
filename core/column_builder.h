// Dictionary-encodes a column, a cell at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/hash/hash.h"

#include "core/table.h"

namespace tabgen {

// Values are numbered in the order in which they first appear.
class ColumnBuilder {
 public:
  void Add(std::string_view cell) { codes_.push_back(CodeOf(cell)); }

  // Enters `value` if it is new, without adding a row.
  int32_t CodeOf(std::string_view value) {
    const auto hash = static_cast<uint32_t>(absl::HashOf(value));
    const size_t mask = slots_.size() - 1;
    size_t i = hash & mask;
    for (; slots_[i].code >= 0; i = (i + 1) & mask) {
      if (slots_[i].hash == hash && values_[slots_[i].code] == value) return slots_[i].code;
    }
    return Enter(value, hash, slots_[i]);
  }

  void Reserve(int64_t rows) { codes_.reserve(rows); }

  // A column with only its values and codes set. The builder is empty afterwards.
  TextColumn Finish();

 private:
  // A quarter of the size of a map's entry for a string, and growing the table hashes no text.
  struct Slot {
    uint32_t hash = 0;
    int32_t code = -1;
  };

  int32_t Enter(std::string_view value, uint32_t hash, Slot& free_slot);

  // Open addressing. The size is a power of two, and at most half of the slots are taken.
  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::vector<std::string> values_;
  std::vector<int32_t> codes_;
};

}  // namespace tabgen
