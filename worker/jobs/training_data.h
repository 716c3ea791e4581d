// A coded table in the engine's terms.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/table.h"
#include "worker/codec/row_codec.h"
#include "worker/codec/tokenizer.h"
#include "worker/engine/sequences.h"
#include "worker/jobs/recipe.h"

namespace tabgen {

struct RowSplit {
  std::vector<int64_t> training;
  std::vector<int64_t> validation;
};

// Holds out a tenth of the rows, and at most 1,500, or fewer of a wide table. The copies of a rare
// row stay on one side, or learning it by heart would look like progress. A table too small to
// spare a row is validated on its training rows.
RowSplit SplitRows(const Table& table, uint64_t seed);

// `pieces` has each column's piece for each of the table's rows.
Sequences EncodeRows(const RowCodec& codec, const std::vector<std::vector<int32_t>>& pieces,
                     const std::vector<int64_t>& rows);

// The predicted columns, in generation order. Without a tokenizer they have no tokens.
std::vector<Slot> DescribeSlots(const RowCodec& codec, const Tokenizer* tokenizer);
std::vector<std::string> SlotNames(const RowCodec& codec);

TableSize SizeOf(const RowCodec& codec, const RowSplit& split);

}  // namespace tabgen
