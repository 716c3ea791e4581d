#include "worker/profile/privacy/shapes.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

#include "worker/profile/column_view.h"
#include "worker/profile/privacy/alphabets.h"
#include "worker/profile/privacy/rarity.h"

namespace tabgen {
namespace {

constexpr int64_t kSampleSize = 2000;
constexpr double kRoomPerValue = 4;
constexpr std::u32string_view kDigits = U"0123456789";
constexpr std::u32string_view kUppers = U"ABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::u32string_view kLowers = U"abcdefghijklmnopqrstuvwxyz";
constexpr size_t kHexLetters = 6;

bool IsCodeMask(char32_t token) {
  return token == kDigitMask || token == kUpperMask || token == kLowerMask || token == kMixedMask;
}

Characters InCase(std::u32string_view letters, bool upper) {
  Characters cased(letters);
  for (char32_t& letter : cased) letter -= upper ? 'a' - 'A' : 0;
  return cased;
}

// The mask after which a shape widens.
size_t WideningPlace(const Pattern& pattern) {
  const auto last = [&](auto test) {
    return pattern.rend() - std::find_if(pattern.rbegin(), pattern.rend(), test);
  };
  const size_t name_end = last(IsNameMask);
  return (name_end > 0 ? name_end : last([](char32_t token) {
           return IsMask(token) && token != kCheckDigitMask;
         })) -
         1;
}

// Where the run of equal masks that ends at `place` begins.
size_t StartOfRun(const Pattern& pattern, size_t place) {
  return pattern.find_last_not_of(pattern[place], place) + 1;
}

// All characters of the kinds that a place of a code has been seen with.
Characters OpenAlphabet(const Pattern& pattern, size_t place, const std::map<char32_t, Tally>& seen,
                        const Habits& habits) {
  const auto has = [&](CharacterKind kind) {
    return pattern[place] == kMixedMask && std::ranges::any_of(seen, [&](const auto& entry) {
             return KindOf(entry.first) == kind;
           });
  };
  const size_t letters = habits.is_hex ? kHexLetters : kLowers.size();
  Characters alphabet;
  if (pattern[place] == kUpperMask || has(CharacterKind::kUpper))
    alphabet += kUppers.substr(0, letters);
  if (pattern[place] == kLowerMask || has(CharacterKind::kLower))
    alphabet += kLowers.substr(0, letters);
  if (alphabet.empty() || has(CharacterKind::kDigit)) {
    const bool begins_number = place == 0 || (pattern[place - 1] != pattern[place] &&
                                              KindOf(pattern[place - 1]) != CharacterKind::kDigit);
    alphabet += kDigits.substr(begins_number && !seen.contains('0') ? 1 : 0);
  }
  return alphabet;
}

// Those of the open alphabet that are usual at a place, if its values show them. Otherwise all.
Characters UsualAlphabet(const Characters& open, const std::map<char32_t, Tally>& seen,
                         int64_t holders, const Habits& habits) {
  if (holders < habits.least_holders * std::ssize(seen)) return open;
  Characters usual;
  for (const auto& [character, tally] : seen) {
    if (tally.count > 1 && 8 * tally.count * std::ssize(seen) >= holders &&
        open.find(character) != Characters::npos) {
      usual += character;
    }
  }
  return usual.empty() ? open : usual;
}

// Keys that all fit a 32-bit or a 64-bit integer must go on doing so.
void FitIntegerType(const PatternGroup& group, Characters& first_digits) {
  for (const std::string_view most : {"2147483647", "9223372036854775807"}) {
    if (group.pattern != Pattern(most.size(), kDigitMask) ||
        std::ranges::any_of(group.values, [&](const Value* value) { return value->text > most; })) {
      continue;
    }
    std::erase_if(first_digits,
                  [&](char32_t digit) { return digit >= static_cast<char32_t>(most.front()); });
    if (first_digits.empty()) first_digits = U"1";
  }
}

// For each token of the pattern that masks a character of a code, what it may be.
std::vector<Characters> CodeAlphabets(const PatternGroup& group, const Habits& habits,
                                      double room) {
  const Pattern& pattern = group.pattern;
  std::vector<std::map<char32_t, Tally>> seen(pattern.size());
  Tally holders;
  for (const int64_t i : SpreadRows(std::ssize(group.values), kSampleSize)) {
    const Value& value = *group.values[i];
    const Characters characters = SplitCharacters(value.text);
    if (characters.size() != pattern.size() || std::ranges::any_of(pattern, IsNameMask)) continue;
    holders.Add(value.holder);
    for (size_t place = 0; place < pattern.size(); ++place) {
      if (IsCodeMask(pattern[place])) seen[place][characters[place]].Add(value.holder);
    }
  }

  std::vector<Characters> alphabets(pattern.size());
  const auto open = [&](size_t place) { return OpenAlphabet(pattern, place, seen[place], habits); };
  double capacity = 1;
  for (size_t place = 0; place < pattern.size(); ++place) {
    if (!IsCodeMask(pattern[place])) continue;
    alphabets[place] = UsualAlphabet(open(place), seen[place], holders.count, habits);
    capacity *= static_cast<double>(alphabets[place].size());
  }
  room = std::max(room, kRoomPerValue * static_cast<double>(group.values.size()));
  const size_t last = WideningPlace(pattern);
  for (size_t place = last + 1;
       IsCodeMask(pattern[last]) && capacity < room && place-- > StartOfRun(pattern, last);) {
    capacity /= static_cast<double>(alphabets[place].size());
    alphabets[place] = open(place);
    capacity *= static_cast<double>(alphabets[place].size());
  }
  FitIntegerType(group, alphabets.front());
  return alphabets;
}

// Appends shapes, and stores each of their alphabets once.
class ShapeWriter {
 public:
  ShapeWriter(const Habits& habits, v1::Invention& invention)
      : habits_(habits), invention_(invention) {}

  v1::Invention::Shape& Add(const Pattern& pattern, std::span<const Characters> code_alphabets) {
    v1::Invention::Shape& shape = *invention_.add_shapes();
    const size_t widening_place = WideningPlace(pattern);
    size_t letters = 0;  // Of the word so far.
    for (size_t place = 0; place < pattern.size(); ++place) {
      const char32_t token = pattern[place];
      if (!IsMask(token)) {
        const size_t end =
            std::find_if(&pattern[place], pattern.data() + pattern.size(), IsMask) - pattern.data();
        shape.add_places(Alphabet({JoinCharacters({&pattern[place], end - place})}));
        place = end - 1;
      } else if (IsNameMask(token)) {
        shape.add_places(Syllables(kNameHeads, token, /*is_head=*/true));
      } else if (token == kCheckDigitMask) {
        shape.add_places(OneOf(U"0"));
        shape.set_has_check_digit(true);
      } else {
        shape.add_places(
            OneOf(IsCodeMask(token) ? code_alphabets[place] : Letters(token, letters)));
      }
      letters = IsMask(token) && !IsCodeMask(token) ? letters + 1 : 0;
      if (place == widening_place) {
        shape.set_widen_at(shape.places_size());
        shape.set_widen_with(Widening(token));
      }
      if (IsNameMask(token)) shape.add_places(Syllables(kNameTails, token, /*is_head=*/false));
    }
    return shape;
  }

 private:
  // For a letter of a word, which has `before` others before it.
  Characters Letters(char32_t mask, size_t before) const {
    if (mask == kForeignMask)
      return before == 0 ? habits_.foreign_initials : habits_.foreign_letters;
    return InCase(before % 2 == 0 ? kConsonants : kVowels, mask == kWordUpperMask);
  }

  int32_t Widening(char32_t mask) {
    if (IsNameMask(mask)) return Syllables(kNameMiddles, mask, /*is_head=*/false);
    if (mask == kForeignMask) return OneOf(habits_.foreign_letters);
    if (mask == kDigitMask || mask == kMixedMask) return OneOf(kDigits);
    return OneOf(mask == kUpperMask || mask == kWordUpperMask ? kUppers : kLowers);
  }

  int32_t Syllables(std::string_view list, char32_t mask, bool is_head) {
    std::vector<std::string> syllables = absl::StrSplit(list, ' ');
    for (std::string& syllable : syllables) {
      if (mask == kUpperNameMask) absl::AsciiStrToUpper(&syllable);
      if (mask == kNameMask && is_head) syllable.front() = absl::ascii_toupper(syllable.front());
    }
    return Alphabet(std::move(syllables));
  }

  int32_t OneOf(std::u32string_view characters) {
    const auto [entry, added] = index_of_characters_.try_emplace(Characters(characters));
    if (!added) return entry->second;
    std::vector<std::string> choices;
    for (const char32_t& character : characters) choices.push_back(JoinCharacters({&character, 1}));
    return entry->second = Alphabet(std::move(choices));
  }

  int32_t Alphabet(std::vector<std::string> choices) {
    const auto [entry, added] =
        index_of_.try_emplace(std::move(choices), invention_.alphabets_size());
    if (added) {
      invention_.add_alphabets()->mutable_choices()->Add(entry->first.begin(), entry->first.end());
    }
    return entry->second;
  }

  const Habits& habits_;
  v1::Invention& invention_;
  absl::flat_hash_map<std::vector<std::string>, int32_t> index_of_;
  absl::flat_hash_map<Characters, int32_t> index_of_characters_;
};

// Patterns that differ only in the length of the run that widens would come to spell the same
// cells. So only the longest of them widens, and it takes over from the others.
void SetSuccessors(std::span<const PatternGroup> groups, v1::Invention& invention) {
  const auto stem = [&](int32_t shape) {
    Pattern pattern = groups[shape].pattern;
    const size_t last = WideningPlace(pattern);
    const size_t first = StartOfRun(pattern, last);
    return pattern.erase(first, last - first);
  };
  absl::flat_hash_map<Pattern, int32_t> longest;
  for (int32_t shape = 0; shape < std::ssize(groups); ++shape) {
    int32_t& best = longest.try_emplace(stem(shape), shape).first->second;
    if (groups[shape].pattern.size() > groups[best].pattern.size()) best = shape;
  }
  for (int32_t shape = 0; shape < std::ssize(groups); ++shape) {
    invention.mutable_shapes(shape)->set_successor(longest.at(stem(shape)));
  }
}

}  // namespace

std::string ClaimStandIn(const Pattern& pattern, absl::flat_hash_set<uint64_t>& taken) {
  std::string stand_in = ShowPattern(pattern);
  while (!taken.insert(HashIgnoringCase(stand_in)).second) {
    absl::StrAppend(&stand_in, " ", taken.size());
  }
  return stand_in;
}

void AddShapes(std::span<const PatternGroup> groups, const Habits& habits, double room,
               absl::flat_hash_set<uint64_t> taken, v1::Invention& invention) {
  ShapeWriter writer(habits, invention);
  for (const PatternGroup& group : groups) {
    writer.Add(group.pattern, CodeAlphabets(group, habits, room))
        .set_stand_in(ClaimStandIn(group.pattern, taken));
  }
  SetSuccessors(groups, invention);
}

}  // namespace tabgen
