// A coded table in the engine's terms.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "worker/codec/fit_coding.h"
#include "worker/codec/row_codec.h"
#include "worker/codec/tokenizer.h"
#include "worker/engine/sequences.h"
#include "worker/jobs/recipe.h"

namespace tabgen {

Sequences EncodeRows(const RowCodec& codec, const CodedRows& coded,
                     const std::vector<int64_t>& rows);

// The predicted columns, in generation order. Without a tokenizer they have no tokens.
std::vector<Slot> DescribeSlots(const RowCodec& codec, const Tokenizer* tokenizer);
std::vector<std::string> SlotNames(const RowCodec& codec);

TableSize SizeOf(const RowCodec& codec, const Sequences& training, const Sequences& validation);

}  // namespace tabgen
