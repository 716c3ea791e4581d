// A coded table in the engine's terms.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tabgen/v1/method.pb.h"
#include "worker/codec/fit_coding.h"
#include "worker/codec/row_codec.h"
#include "worker/codec/tokenizer.h"
#include "worker/engine/sequences.h"

namespace tabgen {

// A choice is a column's symbol, or where rows are `spelled`, its piece.
Sequences EncodeRows(const RowCodec& codec, const CodedRows& coded,
                     const std::vector<int64_t>& rows, bool spelled);

// The predicted columns, in generation order: as `spelling` has them, or if that is empty, in the
// compact encoding. There they have tokens only with a tokenizer.
std::vector<Slot> DescribeSlots(const RowCodec& codec, const v1::Spelling& spelling,
                                const std::optional<Tokenizer>& tokenizer);
std::vector<std::string> SlotNames(const RowCodec& codec);

}  // namespace tabgen
