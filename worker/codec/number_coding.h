// Divides a column's numbers into pieces and symbols.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tabgen/v1/manifest.pb.h"
#include "worker/codec/number_grid.h"

namespace tabgen {

// Stands for the withheld piece, whose index is not known until all others have been added.
inline constexpr int32_t kWithheldPiece = -1;

struct NumberNeeds {
  // Every number keeps a piece of its own, and no spans are made.
  bool keep_all = false;
  // A number with fewer holders may be an outlier.
  int32_t threshold = 1;
};

// Appends pieces and symbols for `numbers`, which are sorted, and returns each one's piece.
//
// A frequent number is kept as it was written. Rare ones merge into spans, from which sampling
// draws new numbers, unless the column has shown nearly all its values. Outliers are moved first.
// One that needs a piece of its own and has nowhere to go is withheld.
std::vector<int32_t> AddNumberCoding(std::span<const SeenNumber> numbers, NumberNeeds needs,
                                     v1::ColumnCoding& coding);

}  // namespace tabgen
