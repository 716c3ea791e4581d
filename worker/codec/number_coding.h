// Divides a column's numbers into pieces and symbols.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tabgen/v1/manifest.pb.h"

namespace tabgen {

// Stands for the withheld piece, whose index is not known until all others have been added.
inline constexpr int32_t kWithheldPiece = -1;

// One of a column's distinct numbers.
struct SeenNumber {
  double number = 0;
  int64_t count = 0;
  // Empty if it was never written, as a remainder was not.
  std::string_view text;
  // Whether it needs a piece of its own.
  bool keep = false;
};

// Appends pieces and symbols for `numbers`, which are sorted, and returns each one's piece.
//
// A frequent number is kept as it was written. Rare ones merge into spans, from which sampling
// draws new numbers, unless the column has shown nearly all its values.
std::vector<int32_t> AddNumberCoding(std::span<const SeenNumber> numbers, v1::ColumnCoding& coding);

}  // namespace tabgen
