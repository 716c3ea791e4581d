#include "worker/profile/privacy/habits.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"

#include "worker/profile/column_view.h"
#include "worker/profile/privacy/personal_cells.h"
#include "worker/profile/privacy/rarity.h"

namespace tabgen {
namespace {

constexpr int64_t kSampleSize = 20'000;
// Even where the spec protects no rare value, no identifier may be pieced together again.
constexpr int32_t kLeastHolders = 5;
constexpr size_t kLeastForeignLetters = 4;
constexpr size_t kMostCodeWords = 64;
// Where few words are needed, each is in at least one value of this many.
constexpr int64_t kFrequentWord = 25;

// Counts over a sample of the values.
struct Census {
  void Add(const Value& value) {
    const Characters characters = SplitCharacters(value.text);
    Characters kinds;
    Characters outline;
    bool mixes = false;
    for (size_t i = 0; i < characters.size(); ++i) {
      const char32_t character = characters[i];
      const CharacterKind kind = KindOf(character);
      const bool follows_letter = i > 0 && IsLetter(characters[i - 1]);
      kinds += static_cast<char32_t>(kind);
      outline += kind == CharacterKind::kMark ? character : 'x';
      if (kind == CharacterKind::kMark) marks[character].Add(value.holder);
      if (kind == CharacterKind::kForeign) {
        (follows_letter ? foreign_letters : foreign_initials)[character].Add(value.holder);
      }
      if (kind == CharacterKind::kDigit) ++digits;
      if (!IsLetter(character)) continue;
      mixes |= i > 0 && KindOf(characters[i - 1]) == CharacterKind::kDigit;
      ++letters;
      const auto is_in = [&](std::u32string_view set) {
        return set.find(character) != std::u32string_view::npos;
      };
      vowels += character > 0x7F || is_in(U"aeiouAEIOU") ? 1 : 0;
      hex_letters += is_in(U"abcdefABCDEF") ? 1 : 0;
      if (!follows_letter)
        words[characters.substr(i, EndOfWord(characters, i) - i)].Add(value.holder);
    }
    ++values;
    mixing_values += mixes ? 1 : 0;
    card_numbers += LuhnShortfall(value.text) == 0 && MayBeCardNumber(value.text) ? 1 : 0;
    sequences_of_kinds.insert(std::move(kinds));
    outlines.insert(std::move(outline));
    if (const size_t at = value.text.rfind('@'); at != std::string_view::npos) {
      domains[absl::AsciiStrToLower(value.text.substr(at + 1))].Add(value.holder);
    }
  }

  int64_t values = 0;
  // Those with a letter straight after a digit.
  int64_t mixing_values = 0;
  int64_t card_numbers = 0;
  int64_t digits = 0;
  int64_t letters = 0;
  int64_t vowels = 0;
  int64_t hex_letters = 0;
  absl::flat_hash_set<Characters> sequences_of_kinds;
  absl::flat_hash_set<Characters> outlines;
  absl::flat_hash_map<Characters, Tally> words;
  absl::flat_hash_map<std::string, Tally> domains;
  absl::flat_hash_map<char32_t, Tally> marks;
  absl::flat_hash_map<char32_t, Tally> foreign_initials;
  absl::flat_hash_map<char32_t, Tally> foreign_letters;
};

template <typename Key>
absl::flat_hash_set<Key> Common(const absl::flat_hash_map<Key, Tally>& tallies, int64_t least) {
  absl::flat_hash_set<Key> common;
  for (const auto& [key, tally] : tallies) {
    if (tally.count >= least) common.insert(key);
  }
  return common;
}

Characters Sorted(const absl::flat_hash_set<char32_t>& set) {
  Characters characters(set.begin(), set.end());
  std::ranges::sort(characters);
  return characters;
}

// Whether the letters of codes are a few fixed words, such as `ORD` and `INV`.
bool AreClosed(const absl::flat_hash_set<Characters>& common, const Census& census) {
  int64_t balance = 0;
  for (const auto& [word, tally] : census.words) {
    balance += common.contains(word) ? tally.count : -9 * tally.count;
  }
  return balance >= 0 && common.size() <= kMostCodeWords;
}

}  // namespace

Habits FindHabits(std::span<const Value> values, int32_t threshold, bool needs_few_words) {
  Census census;
  for (const int64_t i : SpreadRows(std::ssize(values), kSampleSize)) census.Add(values[i]);

  Habits habits;
  const int32_t least = habits.least_holders = std::max(threshold, kLeastHolders);
  habits.is_hex = census.hex_letters == census.letters && census.mixing_values > 0;
  // About one letter in five of a random code is a vowel, and nearly two in five of a language.
  habits.is_prose =
      census.letters > census.digits && 4 * census.vowels > census.letters &&
      (3 * census.mixing_values < census.values || 2 * census.marks[' '].count > census.values);
  habits.is_mixed =
      !habits.is_prose && census.sequences_of_kinds.size() > 4 * census.outlines.size() + 4;
  habits.has_check_digits = 2 * census.card_numbers > census.values;

  const bool limits_words = habits.is_prose && needs_few_words;
  habits.words = Common(census.words,
                        std::max<int64_t>(least, limits_words ? census.values / kFrequentWord : 0));
  if (!habits.is_prose && (habits.is_mixed || !AreClosed(habits.words, census)))
    habits.words.clear();
  habits.marks = Common(census.marks, least);
  habits.domains = Common(census.domains, least);
  Characters initials = Sorted(Common(census.foreign_initials, least));
  Characters letters = Sorted(Common(census.foreign_letters, least));
  if (std::min(initials.size(), letters.size()) >= kLeastForeignLetters) {
    habits.foreign_initials = std::move(initials);
    habits.foreign_letters = std::move(letters);
  }
  return habits;
}

}  // namespace tabgen
