#include "worker/profile/privacy/shapes.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

#include "worker/profile/privacy/alphabets.h"
#include "worker/profile/privacy/code_alphabets.h"

namespace tabgen {
namespace {

Characters InCase(std::u32string_view letters, bool upper) {
  Characters cased(letters);
  for (char32_t& letter : cased) letter -= upper ? 'a' - 'A' : 0;
  return cased;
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
