// What makes a value too rare to be reproduced: too few rows of the input hold it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/table.h"
#include "tabgen/v1/spec.pb.h"

namespace tabgen {

// The fewest holders that a value needs, by the spec or by default.
int32_t PrivacyThreshold(const v1::TableSpec& spec);

// Counts the different holders among those that it is shown, which come in rising order.
struct Tally {
  void Add(int32_t holder) {
    count += holder != last ? 1 : 0;
    last = holder;
  }

  int32_t count = 0;
  int32_t last = -1;
};

// A row holds its own cells. A table's items are held by the rows of the outermost table, so one
// person's five items count once.
struct Rarity {
  int32_t HolderOf(int64_t row) const {
    return owners.empty() ? static_cast<int32_t>(row) : owners[row];
  }

  // For each of the column's values.
  std::vector<int32_t> CountHolders(const TextColumn& cells) const;

  // A value with fewer holders is rare. With 1, none is.
  int32_t threshold = 1;
  // The table's `owners`.
  std::span<const int32_t> owners;
};

}  // namespace tabgen
