// Reads the cells that core/table.h gives a meaning of their own.
#pragma once

#include <charconv>
#include <cstdint>
#include <string_view>

namespace tabgen {

// No text of a user's begins with this.
inline constexpr std::string_view kReservedMark = "\uFDD0";

// What a message says of a line or a column that breaks this.
inline constexpr std::string_view kHoldsReservedMark =
    "holds the noncharacter U+FDD0, which is reserved; remove it";

// Whether the cell holds no value: it is null, absent or unreached.
inline bool IsReservedCell(std::string_view cell) { return cell.starts_with(kReservedMark); }

// The number of items that an array column's cell stands for. None if the array is not there.
inline int32_t ItemCount(std::string_view cell) {
  int32_t count = 0;
  std::from_chars(cell.begin(), cell.end(), count);
  return count < 0 ? 0 : count;
}

}  // namespace tabgen
