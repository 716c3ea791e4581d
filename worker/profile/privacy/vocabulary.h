// A column's texts, and which of them must be protected.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"

#include "core/table.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/privacy/habits.h"
#include "worker/profile/privacy/rarity.h"

namespace tabgen {

// For each code of a column, its new text if it has one.
using Replacements = std::vector<std::optional<std::string>>;

// Words of personal names, in lower case.
using NameWords = absl::flat_hash_set<std::string>;

// Whether a word of a text is capitalised and among them.
bool IsNameWord(std::string_view word, const NameWords& name_words);

// The text for a value that is left out altogether.
std::string WithheldMark(const Value& value);

bool IsPersonal(v1::ColumnType type);

// Whether values of the type are replaced however common they are.
inline bool IsInvented(v1::ColumnType type) {
  return type == v1::COLUMN_TYPE_IDENTIFIER || IsPersonal(type);
}

// It views the column's cells, which must not change while it is in use.
struct Vocabulary {
  // For each value: whether the values with the same key have enough holders between them.
  std::vector<bool> AreShared(absl::FunctionRef<std::string(const Value&)> key) const;

  // The `HashIgnoringCase` of every cell.
  std::vector<uint64_t> HashCells() const;

  const TextColumn* cells = nullptr;
  v1::ColumnType type = v1::COLUMN_TYPE_CATEGORY;
  Rarity rarity;
  // All but missing cells and numbers.
  std::vector<Value> values;
  int64_t protected_values = 0;
  int64_t protected_rows = 0;
  // Rows whose cell is not missing and not protected.
  int64_t kept_rows = 0;
};

// `are_words` says whether the cells are the words of a text.
Vocabulary ListVocabulary(const TextColumn& cells, const v1::Column& column, const Rarity& rarity,
                          const NameWords& name_words, bool are_words);

}  // namespace tabgen
