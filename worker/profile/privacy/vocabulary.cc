#include "worker/profile/privacy/vocabulary.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

#include "core/cell_format.h"
#include "core/reserved_cells.h"
#include "worker/profile/column_view.h"
#include "worker/profile/privacy/personal_cells.h"
#include "worker/profile/privacy/protect.h"
#include "worker/profile/privacy/recognize.h"
#include "worker/profile/text_columns.h"

namespace tabgen {
namespace {

// Keys such as `mary92` are names, whose common words must not be kept as a code's are.
v1::ColumnType TypeOfColumn(const TextColumn& cells, const v1::Column& column,
                            const NameWords& name_words) {
  if (column.type() != v1::COLUMN_TYPE_IDENTIFIER) return column.type();
  int64_t balance = 0;
  for (const int64_t code : SpreadRows(std::ssize(cells.values), /*count=*/200)) {
    const std::vector<std::string> words = WordsOf(absl::AsciiStrToLower(cells.values[code]));
    const auto is_name = [&](const std::string& word) {
      return word.size() > 2 && (name_words.contains(word) || HasGivenName(word));
    };
    balance += std::ranges::any_of(words, is_name) ? 3 : -1;
  }
  return balance > 0 ? v1::COLUMN_TYPE_NAME : column.type();
}

v1::ColumnType TypeOfValue(std::string_view text, v1::ColumnType column_type) {
  if (IsInvented(column_type)) {
    if (IsPlaceholder(text)) return v1::COLUMN_TYPE_CATEGORY;
    return IsEmailAddress(text) ? v1::COLUMN_TYPE_EMAIL : column_type;
  }
  return RecognizeCell(text).value_or(v1::COLUMN_TYPE_CATEGORY);
}

}  // namespace

std::string WithheldMark(const Value& value) { return absl::StrCat(kWithheldMark, value.code); }

bool IsNameWord(std::string_view word, const NameWords& name_words) {
  word = absl::StripAsciiWhitespace(word);
  return !word.empty() && !absl::ascii_islower(word.front()) &&
         name_words.contains(absl::AsciiStrToLower(word));
}

bool IsPersonal(v1::ColumnType type) {
  return type == v1::COLUMN_TYPE_EMAIL || type == v1::COLUMN_TYPE_PHONE ||
         type == v1::COLUMN_TYPE_CARD || type == v1::COLUMN_TYPE_NAME;
}

std::vector<bool> Vocabulary::AreShared(absl::FunctionRef<std::string(const Value&)> key) const {
  // The cells that are no values make up group 0.
  absl::flat_hash_map<std::string, int32_t> group_of_key;
  std::vector<int32_t> group_of_code(cells->values.size());
  for (const Value& value : values) {
    group_of_code[value.code] =
        group_of_key.emplace(key(value), group_of_key.size() + 1).first->second;
  }
  std::vector<Tally> tallies(group_of_key.size() + 1);
  if (type == v1::COLUMN_TYPE_CATEGORY) {
    for (int64_t row = 0; row < std::ssize(cells->codes); ++row) {
      tallies[group_of_code[cells->codes[row]]].Add(rarity.HolderOf(row));
    }
  } else {
    // A key or a phone number is one person's, however many rows have it.
    for (const Value& value : values) tallies[group_of_code[value.code]].Add(value.holder);
  }
  std::vector<bool> shared;
  shared.reserve(values.size());
  for (const Value& value : values) {
    shared.push_back(tallies[group_of_code[value.code]].count >= rarity.threshold);
  }
  return shared;
}

std::vector<uint64_t> Vocabulary::HashCells() const {
  std::vector<uint64_t> hashes(cells->values.size());
  std::ranges::transform(cells->values, hashes.begin(), HashIgnoringCase);
  return hashes;
}

Vocabulary ListVocabulary(const TextColumn& cells, const v1::Column& column, const Rarity& rarity,
                          const NameWords& name_words, bool are_words) {
  Vocabulary vocabulary = {
      .cells = &cells, .type = TypeOfColumn(cells, column, name_words), .rarity = rarity};
  std::vector<int64_t> counts = CountValues(cells);
  for (int64_t row = 0; row < std::ssize(cells.codes); ++row) {
    const int32_t code = cells.codes[row];
    const int64_t rows = std::exchange(counts[code], 0);
    if (rows == 0) continue;
    const std::string& text = cells.values[code];
    if (text.empty() || IsReservedCell(text) || IsMissing(text, column)) continue;
    if (IsNumeric(column) && ParseNumber(text, column)) {
      vocabulary.kept_rows += rows;
    } else {
      vocabulary.values.push_back({text, code, rarity.HolderOf(row), rows,
                                   are_words && IsNameWord(text, name_words)
                                       ? v1::COLUMN_TYPE_NAME
                                       : TypeOfValue(text, vocabulary.type)});
    }
  }

  const std::vector<int32_t> holders = rarity.CountHolders(cells);
  // A word is the same with and without a space before it.
  const std::vector<bool> is_common_word =
      !are_words ? std::vector<bool>(vocabulary.values.size())
                 : vocabulary.AreShared([](const Value& value) {
                     return std::string(absl::StripAsciiWhitespace(value.text));
                   });
  for (size_t i = 0; Value& value : vocabulary.values) {
    const bool is_common = is_common_word[i++] || holders[value.code] >= rarity.threshold;
    value.is_protected = !is_common || value.type != v1::COLUMN_TYPE_CATEGORY;
    vocabulary.protected_values += value.is_protected ? 1 : 0;
    (value.is_protected ? vocabulary.protected_rows : vocabulary.kept_rows) += value.rows;
  }
  return vocabulary;
}

}  // namespace tabgen
