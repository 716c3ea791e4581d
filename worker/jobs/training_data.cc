#include "worker/jobs/training_data.h"

#include <algorithm>

#include "worker/profile/lists.h"

namespace tabgen {
namespace {

// Enough of a long text to tell what it is about.
constexpr size_t kMostTokenizedBytes = 256;

std::vector<int32_t> Tokens(const Tokenizer* tokenizer, std::string_view text,
                            bool is_word = false) {
  if (tokenizer == nullptr) return {};
  if (text == kEndOfText) return tokenizer->Encode("\n");
  // GPT-2 knows words by the space before them, which those of a text have already.
  const std::string start(text.substr(0, kMostTokenizedBytes));
  return tokenizer->Encode(is_word ? start : " " + start);
}

Slot DescribeSlot(const ColumnCodec& codec, const Tokenizer* tokenizer) {
  Slot slot = {.tokens = Tokens(tokenizer, codec.column().name())};
  const bool are_words =
      std::ranges::count(codec.coding().pieces(), kEndOfText, &v1::Piece::text) > 0;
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
void AppendChoices(const RowCodec& codec, const CodedRows& coded, int64_t row,
                   std::vector<Choice>& choices) {
  for (const Field& field : codec.fields()) {
    if (field.slot == Field::kNoSlot) continue;
    choices.push_back(
        {field.slot, codec.columns()[field.column].SymbolOf(coded.pieces[field.column][row])});
  }
  for (size_t i = 0; i < coded.lists.size(); ++i) {
    const CodedRows& items = coded.lists[i];
    for (int64_t item = items.edges[row]; item < items.edges[row + 1]; ++item) {
      AppendChoices(codec.lists()[i].items(), items, item, choices);
    }
  }
}

// The most positions that sampling can give a record.
int64_t MostPositions(const RowCodec& codec) {
  int64_t positions = std::ranges::count_if(
      codec.fields(), [](const Field& field) { return field.slot != Field::kNoSlot; });
  for (const ListCodec& list : codec.lists()) {
    positions += (list.coding().most_items() + list.is_text()) * MostPositions(list.items());
  }
  return positions;
}

}  // namespace

Sequences EncodeRows(const RowCodec& codec, const CodedRows& coded,
                     const std::vector<int64_t>& rows) {
  Sequences sequences;
  std::vector<Choice> choices;
  for (const int64_t row : rows) {
    choices.clear();
    AppendChoices(codec, coded, row, choices);
    sequences.Add(choices);
  }
  return sequences;
}

std::vector<Slot> DescribeSlots(const RowCodec& codec, const Tokenizer* tokenizer) {
  std::vector<Slot> slots;
  for (const ColumnCodec* column : codec.slots()) slots.push_back(DescribeSlot(*column, tokenizer));
  return slots;
}

std::vector<std::string> SlotNames(const RowCodec& codec) {
  std::vector<std::string> names;
  for (const ColumnCodec* column : codec.slots()) names.push_back(column->column().name());
  return names;
}

TableSize SizeOf(const RowCodec& codec, const Sequences& training, const Sequences& validation) {
  TableSize size = {.training_rows = training.size(),
                    .validation_rows = validation.size(),
                    .slots = std::ssize(codec.slots()),
                    .longest = MostPositions(codec)};
  for (const ColumnCodec* column : codec.slots()) {
    size.numeric_slots += column->coding().pieces(0).has_low();
  }
  for (const ListCodec& list : codec.lists()) {
    size.repeating_slots += std::ssize(list.items().slots());
  }
  int64_t positions = 0;
  for (int64_t row = 0; row < training.size(); ++row) positions += std::ssize(training[row]);
  size.positions = static_cast<double>(positions) / static_cast<double>(training.size());
  return size;
}

}  // namespace tabgen
