#include "worker/profile/privacy/code_alphabets.h"

#include <algorithm>
#include <map>

#include "worker/profile/column_view.h"
#include "worker/profile/privacy/alphabets.h"
#include "worker/profile/privacy/rarity.h"

namespace tabgen {
namespace {

constexpr int64_t kSampleSize = 2000;
constexpr double kRoomPerValue = 4;
constexpr size_t kHexLetters = 6;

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

// No part of an IP address is above 255.
void FitIpAddress(const Pattern& pattern, std::vector<Characters>& alphabets) {
  const auto is_foreign = [](char32_t token) {
    return token != '.' && token != kDigitMask && KindOf(token) != CharacterKind::kDigit;
  };
  if (std::ranges::count(pattern, U'.') != 3 || std::ranges::any_of(pattern, is_foreign)) return;
  const Pattern part(3, kDigitMask);
  for (size_t at = pattern.find(part); at != Pattern::npos;
       at = pattern.find(part, at + part.size())) {
    alphabets[at] = U"12";
    alphabets[at + 1] = U"01234";
  }
}

}  // namespace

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
  FitIpAddress(pattern, alphabets);
  return alphabets;
}

}  // namespace tabgen
