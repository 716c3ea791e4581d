// What many of a column's values have in common, which invented ones may have too.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"

#include "tabgen/v1/table.pb.h"
#include "worker/profile/privacy/characters.h"

namespace tabgen {

// One of a column's distinct texts. Lists of them are in the order of their first rows.
struct Value {
  std::string_view text;
  int32_t code = 0;
  // The holder of its first row. Counting only these, one value cannot make anything common.
  int32_t holder = 0;
  int64_t rows = 0;
  // What is to take its place. CATEGORY for text of no special kind.
  v1::ColumnType type = v1::COLUMN_TYPE_CATEGORY;
  // Whether it is too rare or too personal to be reproduced.
  bool is_protected = false;
};

struct Habits {
  // Something is common if the values of this many holders have it.
  int32_t least_holders = 0;
  // Whether letters make words that one could say, rather than codes.
  bool is_prose = false;
  // Whether any place of a code may have a letter or a digit, as in a UUID.
  bool is_mixed = false;
  // Whether its letters all lie from a to f.
  bool is_hex = false;
  // Whether most values pass Luhn's check.
  bool has_check_digits = false;

  // The common ones.
  absl::flat_hash_set<Characters> words;
  absl::flat_hash_set<char32_t> marks;
  absl::flat_hash_set<std::string> domains;
  // The common foreign letters that begin a word, and those that go on with one. Each list is
  // sorted, and both are empty unless both have several.
  Characters foreign_initials;
  Characters foreign_letters;
};

// `needs_few_words` limits the common words to those of a few patterns.
Habits FindHabits(std::span<const Value> values, int32_t threshold, bool needs_few_words);

}  // namespace tabgen
