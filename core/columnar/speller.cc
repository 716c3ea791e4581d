#include "core/columnar/speller.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/columnar/scalars.h"

namespace tabgen {
namespace {

// The levels go into every output's dictionary, so they must not hold what privacy hides.
constexpr int64_t kFewestRowsOfLevel = 5;

// The codes of the column's common values, in the dictionary's order.
std::map<int32_t, int32_t> RankLevels(ColumnBuilder& levels, const TextColumn& column) {
  std::vector<int64_t> counts(column.values.size());
  for (const int32_t code : column.codes) ++counts[code];
  std::map<int32_t, int32_t> ranked;
  for (int32_t code = 0; code < std::ssize(counts); ++code) {
    if (counts[code] >= kFewestRowsOfLevel) ranked[levels.CodeOf(column.values[code])] = code;
  }
  return ranked;
}

}  // namespace

void SpellColumn(const arrow::DataType& type, ColumnBuilder* levels, TextColumn& column) {
  std::map<int32_t, int32_t> ranked;
  if (levels != nullptr) ranked = RankLevels(*levels, column);
  v1::ColumnStorage storage;
  storage.set_type(SpellValues(type, column.values));
  for (const auto& [rank, code] : ranked) storage.add_levels(column.values[code]);

  // Many patterns of bits are spelled so.
  if (std::ranges::count(column.values, "NaN") > 1) {
    ColumnBuilder merged;
    for (const int32_t code : column.codes) merged.Add(column.values[code]);
    column = merged.Finish();
  }
  column.storage = storage;
}

}  // namespace tabgen
