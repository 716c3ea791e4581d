// Works out how one column's cells map to pieces and symbols.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"

#include "tabgen/v1/manifest.pb.h"
#include "worker/profile/column_view.h"
#include "worker/profile/privacy/rarity.h"

namespace tabgen {

// What the facts about a column need of its coding.
struct ColumnNeeds {
  // Every number keeps a piece of its own, and no new ones are made.
  bool keep_all = false;
  // These numbers do, however rare they are.
  absl::flat_hash_set<std::string_view> kept_texts;
  // If not empty, what a formula gives for each row. The numbers are coded less this.
  std::vector<double> computed;
  // Which numbers are rare enough to be outliers. By default none is.
  Rarity rarity;
  // Labels beyond these share one symbol, and are drawn from it by their frequencies.
  int32_t most_label_symbols = 2048;
  // A label that has a symbol of its own, however rare it is.
  std::optional<std::string_view> distinct_label;
};

// Sets the pieces and the symbols, and returns each row's piece. The cells that are withheld, if
// any, share the last piece and the last symbol.
std::vector<int32_t> FitColumn(const ColumnView& column, const ColumnNeeds& needs,
                               v1::ColumnCoding& coding);

}  // namespace tabgen
