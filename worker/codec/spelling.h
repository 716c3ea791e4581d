// The text encodings: each column's name and values in a language model's tokens.
#pragma once

#include <cstdint>
#include <vector>

#include "tabgen/v1/method.pb.h"
#include "worker/codec/column_codec.h"
#include "worker/codec/row_codec.h"
#include "worker/codec/tokenizer.h"

namespace tabgen {

// The token that a spelling adds to the base model's: Tabby's <EOC>.
inline constexpr int32_t kEndOfColumn = -1;

// Whether the column's labels are the words of free text. They bring their own spaces.
bool HoldsWords(const ColumnCodec& column);

// Spells the values of each of the codec's slots: one for each piece, in the same order. A span is
// spelled as the number in its middle, so no rare number is learned by heart. No value's tokens are
// the mere beginning of another's. `encoding` is not the compact one.
v1::Spelling Spell(const RowCodec& codec, const Tokenizer& tokenizer, v1::RowEncoding encoding);

// Whether a stored spelling is such as Spell would give for `codec`.
bool SpellsAllOf(const v1::Spelling& spelling, const RowCodec& codec);

// Each value's tokens.
std::vector<std::vector<int32_t>> ValuesOf(const v1::ColumnSpelling& spelling);

}  // namespace tabgen
