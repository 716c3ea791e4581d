// Dictionary-encodes a column, a cell at a time.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/table.h"

namespace tabgen {

// Values are numbered in the order in which they first appear.
class ColumnBuilder {
 public:
  void Add(std::string_view cell) { codes_.push_back(CodeOf(cell)); }

  // The same, but several times as fast once the distinct values have outgrown the cache.
  void AddAll(std::span<const std::string_view> cells);

  // Enters `value` if it is new, without adding a row.
  int32_t CodeOf(std::string_view value);

  void Reserve(int64_t rows) { codes_.reserve(rows); }

  // A column with only its values and codes set. The builder is empty afterwards.
  TextColumn Finish();

 private:
  // A quarter of the size of a map's entry for a string, and growing the table hashes no text.
  struct Slot {
    uint32_t hash = 0;
    int32_t code = -1;
  };

  int32_t CodeOf(std::string_view value, uint32_t hash);
  void Grow();

  // Open addressing. The size is a power of two, and at most two thirds are taken.
  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::vector<std::string> values_;
  std::vector<int32_t> codes_;
};

}  // namespace tabgen
