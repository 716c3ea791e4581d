#include "worker/profile/privacy/pattern.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"

#include "worker/profile/privacy/personal_cells.h"

namespace tabgen {
namespace {

// These say nothing about a value, so they stay in even the smallest table.
constexpr std::u32string_view kPlainMarks = U" -_.,:/@+()'";
// Reserved by RFC 2606, so nobody has an address there.
constexpr std::string_view kExampleDomain = "example.com";

char32_t MaskCharacter(char32_t character, const Habits& habits) {
  const CharacterKind kind = KindOf(character);
  if (kind == CharacterKind::kMark && (kPlainMarks.find(character) != std::u32string_view::npos ||
                                       habits.marks.contains(character))) {
    return character;
  }
  if (kind == CharacterKind::kForeign && !habits.foreign_letters.empty()) return kForeignMask;
  if (habits.is_mixed) return kMixedMask;
  if (kind == CharacterKind::kDigit) return kDigitMask;
  if (kind == CharacterKind::kUpper) return habits.is_prose ? kWordUpperMask : kUpperMask;
  return habits.is_prose ? kWordLowerMask : kLowerMask;
}

Pattern TextPattern(const Characters& characters, size_t prefix, bool keeps_words,
                    const Habits& habits) {
  Pattern pattern = characters;
  for (size_t begin = 0, end = 0; begin < characters.size(); begin = end) {
    end = std::max(EndOfWord(characters, begin), begin + 1);
    if (keeps_words && habits.words.contains(characters.substr(begin, end - begin))) continue;
    for (size_t i = std::max(begin, prefix); i < end; ++i) {
      pattern[i] = MaskCharacter(characters[i], habits);
    }
  }
  return pattern;
}

// For one word of a name, which may be its only one.
Pattern MaskName(const Characters& word, bool is_alone, const Habits& habits) {
  if (KindOf(word.front()) == CharacterKind::kForeign && !habits.foreign_letters.empty()) {
    return Pattern(word.size(), kForeignMask);
  }
  if (word.size() == 1) return {kUpperMask};
  if (!is_alone && IsNameParticle(JoinCharacters(word))) return word;
  if (word.front() >= 'a' && word.front() <= 'z') return {kLowerNameMask};
  return {KindOf(word.back()) == CharacterKind::kUpper ? kUpperNameMask : kNameMask};
}

Pattern NamePattern(const Characters& characters, bool is_address, const Habits& habits) {
  Pattern pattern;
  for (size_t begin = 0, end = 0; begin < characters.size(); begin = end) {
    end = std::max(EndOfWord(characters, begin), begin + 1);
    const Characters word = characters.substr(begin, end - begin);
    const CharacterKind kind = KindOf(word.front());
    if (kind == CharacterKind::kDigit) {
      pattern += kDigitMask;
    } else if (kind == CharacterKind::kMark) {
      pattern += IsMask(MaskCharacter(word.front(), habits)) ? U'-' : word.front();
    } else if (is_address) {
      pattern += kLowerNameMask;
    } else {
      pattern += MaskName(word, /*is_alone=*/word.size() == characters.size(), habits);
    }
  }
  return pattern;
}

Pattern AddressPattern(std::string_view text, const Habits& habits) {
  const size_t at = text.rfind('@');
  Pattern pattern = NamePattern(SplitCharacters(text.substr(0, at)), /*is_address=*/true, habits);
  const std::string domain = absl::AsciiStrToLower(text.substr(at + 1));
  const bool is_common = at != std::string_view::npos && habits.domains.contains(domain);
  return pattern + U'@' + SplitCharacters(is_common ? domain : kExampleDomain);
}

}  // namespace

Pattern PatternOf(const Value& value, size_t prefix, const Habits& habits) {
  const Characters characters = SplitCharacters(value.text);
  const auto lacks_mask = [](const Pattern& pattern) {
    return std::ranges::none_of(pattern, IsMask);
  };
  Pattern pattern;
  if (value.type == v1::COLUMN_TYPE_EMAIL) {
    pattern = AddressPattern(value.text, habits);
  } else if (value.type == v1::COLUMN_TYPE_NAME) {
    pattern = NamePattern(characters, /*is_address=*/false, habits);
  } else {
    pattern = TextPattern(characters, prefix, /*keeps_words=*/true, habits);
  }
  if (lacks_mask(pattern)) pattern = TextPattern(characters, 0, /*keeps_words=*/false, habits);
  if (lacks_mask(pattern)) pattern = {MaskCharacter('a', habits)};

  const bool is_valid_card =
      habits.has_check_digits || IsCardNumber(absl::StripAsciiWhitespace(value.text));
  if (value.type == v1::COLUMN_TYPE_CARD && is_valid_card && pattern.back() == kDigitMask &&
      std::ranges::count(pattern, kDigitMask) > 1) {
    pattern.back() = kCheckDigitMask;
  }
  return pattern;
}

size_t WideningPlace(const Pattern& pattern) {
  const bool has_name = std::ranges::any_of(pattern, IsNameMask);
  const auto last = std::ranges::find_if(std::views::reverse(pattern), [&](char32_t token) {
    return has_name ? IsNameMask(token) : IsMask(token) && token != kCheckDigitMask;
  });
  return last.base() - pattern.begin() - 1;
}

std::string ShowPattern(const Pattern& pattern) {
  // In the order of the masks.
  constexpr auto kShown = std::to_array<std::string_view>(
      {"#", "#", "A", "a", "x", "A", "a", "a", "Name", "NAME", "name"});
  std::string shown = "<";
  for (const char32_t token : pattern) {
    shown += IsMask(token) ? std::string(kShown[token - kDigitMask]) : JoinCharacters({&token, 1});
  }
  return shown + ">";
}

std::vector<PatternGroup> GroupByPattern(std::span<const Value> values,
                                         std::span<const size_t> prefixes, const Habits& habits) {
  std::vector<PatternGroup> groups;
  absl::flat_hash_map<Pattern, size_t> group_of;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!values[i].is_protected) continue;
    const auto [entry, added] =
        group_of.try_emplace(PatternOf(values[i], prefixes[i], habits), groups.size());
    if (added) groups.push_back({entry->first});
    groups[entry->second].values.push_back(&values[i]);
  }
  return groups;
}

}  // namespace tabgen
