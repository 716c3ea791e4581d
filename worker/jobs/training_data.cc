#include "worker/jobs/training_data.h"

#include <algorithm>

#include "worker/codec/spelling.h"
#include "worker/profile/lists.h"
#include "worker/sample/token_drawer.h"

namespace tabgen {
namespace {

// Enough of a long text to tell what it is about.
constexpr size_t kMostTokenizedBytes = 256;

std::vector<int32_t> Tokens(const std::optional<Tokenizer>& tokenizer, std::string_view text,
                            bool is_word = false) {
  if (!tokenizer) return {};
  if (text == kEndOfText) return tokenizer->Encode("\n");
  // GPT-2 knows words by the space before them, which those of a text have already.
  const std::string start(text.substr(0, kMostTokenizedBytes));
  return tokenizer->Encode(is_word ? start : " " + start);
}

Slot DescribeSlot(const ColumnCodec& codec, const std::optional<Tokenizer>& tokenizer) {
  Slot slot = {.tokens = Tokens(tokenizer, codec.column().name())};
  const bool are_words = HoldsWords(codec);
  for (int32_t symbol = 0; symbol < codec.symbol_count(); ++symbol) {
    const Stretch stretch = {codec.symbol_edges()[symbol], codec.symbol_edges()[symbol + 1]};
    const Cell middle = codec.At(symbol, stretch.begin + stretch.length() / 2);
    const v1::Piece& piece = codec.coding().pieces(middle.piece);
    std::string text;
    if (!piece.withheld()) codec.AppendText(middle, text);
    slot.symbols.push_back(
        {.count = static_cast<int64_t>(stretch.length()),
         .is_span = piece.high() > piece.low() || codec.OfPiece(middle.piece) != stretch,
         .tokens = Tokens(tokenizer, text, are_words && !text.empty())});
    if (piece.has_low()) ++slot.ordered_symbols;
  }
  return slot;
}

// Appends the choices of the record `row`: its fields, and then its lists' items.
void AppendChoices(const RowCodec& codec, const CodedRows& coded, int64_t row, bool spelled,
                   std::vector<Choice>& choices) {
  for (const Field& field : codec.fields()) {
    if (field.slot == Field::kNoSlot) continue;
    const int32_t piece = coded.pieces[field.column][row];
    choices.push_back(
        {field.slot, spelled ? piece : codec.columns()[field.column].SymbolOf(piece)});
  }
  for (size_t i = 0; i < coded.lists.size(); ++i) {
    const CodedRows& items = coded.lists[i];
    for (int64_t item = items.edges[row]; item < items.edges[row + 1]; ++item) {
      AppendChoices(codec.lists()[i].items(), items, item, spelled, choices);
    }
  }
}

}  // namespace

Sequences EncodeRows(const RowCodec& codec, const CodedRows& coded,
                     const std::vector<int64_t>& rows, bool spelled) {
  Sequences sequences;
  std::vector<Choice> choices;
  for (const int64_t row : rows) {
    choices.clear();
    AppendChoices(codec, coded, row, spelled, choices);
    sequences.Add(choices);
  }
  return sequences;
}

std::vector<Slot> DescribeSlots(const RowCodec& codec, const v1::Spelling& spelling,
                                const std::optional<Tokenizer>& tokenizer) {
  const int64_t own_slots = std::ranges::count_if(
      codec.fields(), [](const Field& field) { return field.slot != Field::kNoSlot; });
  std::vector<Slot> slots;
  for (int i = 0; i < std::ssize(codec.slots()); ++i) {
    slots.push_back(spelling.slots().empty() ? DescribeSlot(*codec.slots()[i], tokenizer)
                                             : SpelledSlot(spelling.slots(i)));
    slots.back().is_part = i >= own_slots;
  }
  return slots;
}

std::vector<std::string> SlotNames(const RowCodec& codec) {
  std::vector<std::string> names;
  names.reserve(codec.slots().size());
  for (const ColumnCodec* column : codec.slots()) names.push_back(column->column().name());
  return names;
}

}  // namespace tabgen
