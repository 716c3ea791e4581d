#include "worker/jobs/training_data.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"

namespace tabgen {
namespace {

constexpr int64_t kMostValidationRows = 1500;
// Keeps a wide table's validation to seconds.
constexpr int64_t kMostValidationCells = 30000;
// A row with this many copies is a pattern that any sample of the data would have.
constexpr int32_t kCopiesOfCommonRow = 5;
// Enough of a long text to tell what it is about.
constexpr size_t kMostTokenizedBytes = 256;

std::vector<int32_t> Tokens(const Tokenizer* tokenizer, std::string_view text) {
  if (tokenizer == nullptr) return {};
  // GPT-2 knows words by the space before them.
  return tokenizer->Encode(" " + std::string(text.substr(0, kMostTokenizedBytes)));
}

Slot DescribeSlot(const ColumnCodec& codec, const Tokenizer* tokenizer) {
  Slot slot = {.tokens = Tokens(tokenizer, codec.column().name())};
  for (int32_t symbol = 0; symbol < codec.symbol_count(); ++symbol) {
    const Stretch stretch = {codec.symbol_edges()[symbol], codec.symbol_edges()[symbol + 1]};
    const Cell middle = codec.At(symbol, stretch.begin + stretch.length() / 2);
    const v1::Piece& piece = codec.coding().pieces(middle.piece);
    std::string text;
    codec.AppendText(middle, text);
    slot.symbols.push_back(
        {.count = static_cast<int64_t>(stretch.length()),
         .is_span = piece.high() > piece.low() || codec.OfPiece(middle.piece) != stretch,
         .tokens = Tokens(tokenizer, text)});
    if (piece.has_low()) ++slot.ordered_symbols;
  }
  return slot;
}

}  // namespace

RowSplit SplitRows(const Table& table, uint64_t seed) {
  std::vector<size_t> hashes(table.row_count());
  for (const TextColumn& column : table.columns) {
    for (size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] = absl::HashOf(hashes[row], column.codes[row]);
    }
  }
  struct Copies {
    int64_t first_row = 0;
    int32_t count = 0;
  };
  absl::flat_hash_map<size_t, Copies> copies_of;
  for (int64_t row = 0; row < table.row_count(); ++row) {
    ++copies_of.try_emplace(hashes[row], row).first->second.count;
  }

  std::vector<int64_t> lots(hashes.size());
  std::iota(lots.begin(), lots.end(), 0);
  std::ranges::shuffle(lots, std::mt19937_64(seed));
  const int64_t wanted =
      std::min({kMostValidationRows, kMostValidationCells / std::ssize(table.columns) + 1,
                table.row_count() / 10});
  RowSplit split;
  for (int64_t row = 0; row < table.row_count(); ++row) {
    const Copies copies = copies_of[hashes[row]];
    const int64_t lot = lots[copies.count < kCopiesOfCommonRow ? copies.first_row : row];
    (lot < wanted ? split.validation : split.training).push_back(row);
  }
  if (split.validation.empty()) split.validation = split.training;
  return split;
}

Sequences EncodeRows(const RowCodec& codec, const std::vector<std::vector<int32_t>>& pieces,
                     const std::vector<int64_t>& rows) {
  Sequences sequences;
  std::vector<Choice> choices;
  for (const int64_t row : rows) {
    choices.clear();
    for (const auto [column, slot] : codec.fields()) {
      if (slot == Field::kNoSlot) continue;
      choices.push_back({slot, codec.columns()[column].SymbolOf(pieces[column][row])});
    }
    sequences.Add(choices);
  }
  return sequences;
}

std::vector<Slot> DescribeSlots(const RowCodec& codec, const Tokenizer* tokenizer) {
  std::vector<Slot> slots;
  for (const auto [column, slot] : codec.fields()) {
    if (slot != Field::kNoSlot) slots.push_back(DescribeSlot(codec.columns()[column], tokenizer));
  }
  return slots;
}

std::vector<std::string> SlotNames(const RowCodec& codec) {
  std::vector<std::string> names;
  for (const auto [column, slot] : codec.fields()) {
    if (slot != Field::kNoSlot) names.push_back(codec.columns()[column].column().name());
  }
  return names;
}

TableSize SizeOf(const RowCodec& codec, const RowSplit& split) {
  TableSize size = {std::ssize(split.training), std::ssize(split.validation)};
  for (const v1::ColumnCoding& column : codec.coding().columns()) {
    size.slots += column.predicted();
    size.numeric_slots += column.predicted() && column.pieces(0).has_low();
  }
  return size;
}

}  // namespace tabgen
