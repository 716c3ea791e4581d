#include "worker/codec/spelling.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"

#include "core/reserved_cells.h"
#include "worker/profile/lists.h"

namespace tabgen {
namespace {

using Tokens = std::vector<int32_t>;

// With the space before it, by which a language model knows a word.
std::string TextOf(const ColumnCodec& column, int32_t index, v1::RowEncoding encoding) {
  const v1::Piece& piece = column.coding().pieces(index);
  if (piece.withheld()) return " (withheld)";
  if (IsReservedCell(piece.text())) {
    return absl::StrCat(" (", piece.text().substr(kReservedMark.size()), ")");
  }
  const bool is_category = !column.coding().pieces(0).has_low();
  if (encoding == v1::ROW_ENCODING_ORDINAL && is_category) return absl::StrCat(" ", index);
  const Stretch stretch = column.OfPiece(index);
  std::string text;
  column.AppendText(column.At(column.SymbolOf(index), stretch.begin + stretch.length() / 2), text);
  return text.empty() ? text : " " + text;
}

std::vector<Tokens> SpellCells(const ColumnCodec& column, const Tokenizer& tokenizer,
                               v1::RowEncoding encoding) {
  const Tokens end =
      encoding == v1::ROW_ENCODING_PLAIN ? Tokens{kEndOfColumn} : tokenizer.Encode(",");
  std::vector<Tokens> values;
  for (int32_t piece = 0; piece < column.coding().pieces_size(); ++piece) {
    Tokens& value = values.emplace_back(tokenizer.Encode(TextOf(column, piece, encoding)));
    value.insert(value.end(), end.begin(), end.end());
  }
  return values;
}

// Words run on as in any text, without a name before them or a separator after.
std::vector<Tokens> SpellWords(const ColumnCodec& column, const Tokenizer& tokenizer) {
  std::vector<Tokens> values;
  for (const v1::Piece& piece : column.coding().pieces()) {
    values.push_back(tokenizer.Encode(piece.text() == kEndOfText ? "\n" : piece.text()));
  }
  return values;
}

// Where one value is the mere beginning of another, as `1,` is of `1,000,`, a decoder could not
// tell whether it is over.
bool BeginsAnother(const Tokens& value, const std::set<Tokens>& all) {
  const auto next = all.upper_bound(value);
  return next != all.end() && std::ranges::mismatch(value, *next).in1 == value.end();
}

v1::ColumnSpelling SpellColumn(const ColumnCodec& column, const Tokenizer& tokenizer,
                               v1::RowEncoding encoding) {
  v1::ColumnSpelling spelling;
  const bool are_words = HoldsWords(column);
  if (!are_words) {
    const Tokens name = tokenizer.Encode(absl::StrCat(" ", column.column().name(), " is"));
    spelling.mutable_name()->Assign(name.begin(), name.end());
  }
  std::vector<Tokens> values =
      are_words ? SpellWords(column, tokenizer) : SpellCells(column, tokenizer, encoding);
  const std::set<Tokens> all(values.begin(), values.end());
  for (Tokens& value : values) {
    if (value.empty() || BeginsAnother(value, all)) value.push_back(kEndOfColumn);
    spelling.mutable_tokens()->Add(value.begin(), value.end());
    spelling.add_lengths(static_cast<int32_t>(value.size()));
  }
  return spelling;
}

bool Fits(const v1::ColumnSpelling& spelling, const ColumnCodec* column) {
  const auto& lengths = spelling.lengths();
  if (lengths.size() != column->coding().pieces_size() || lengths.empty() ||
      std::ranges::min(lengths) < 1 ||
      std::accumulate(lengths.begin(), lengths.end(), int64_t{0}) != spelling.tokens_size()) {
    return false;
  }
  const std::vector<Tokens> values = ValuesOf(spelling);
  const std::set<Tokens> all(values.begin(), values.end());
  return std::ranges::none_of(all, [&](const Tokens& value) { return BeginsAnother(value, all); });
}

}  // namespace

bool HoldsWords(const ColumnCodec& column) {
  return std::ranges::count(column.coding().pieces(), kEndOfText, &v1::Piece::text) > 0;
}

v1::Spelling Spell(const RowCodec& codec, const Tokenizer& tokenizer, v1::RowEncoding encoding) {
  v1::Spelling spelling;
  for (const ColumnCodec* column : codec.slots()) {
    *spelling.add_slots() = SpellColumn(*column, tokenizer, encoding);
  }
  return spelling;
}

bool SpellsAllOf(const v1::Spelling& spelling, const RowCodec& codec) {
  return std::ranges::equal(spelling.slots(), codec.slots(), Fits);
}

std::vector<Tokens> ValuesOf(const v1::ColumnSpelling& spelling) {
  std::vector<Tokens> values;
  for (auto next = spelling.tokens().begin(); const int32_t length : spelling.lengths()) {
    values.emplace_back(next, next + length);
    next += length;
  }
  return values;
}

}  // namespace tabgen
