// A text with all that is its own masked: `ORD-4711` has the pattern `ORD-####`.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "worker/profile/privacy/characters.h"
#include "worker/profile/privacy/habits.h"

namespace tabgen {

// Characters, and masks for those that are to be made up.
using Pattern = Characters;

// The masks. No character has these numbers.
inline constexpr char32_t kDigitMask = 0xFF000000;
inline constexpr char32_t kCheckDigitMask = 0xFF000001;
// A letter of a code.
inline constexpr char32_t kUpperMask = 0xFF000002;
inline constexpr char32_t kLowerMask = 0xFF000003;
// A letter or a digit of a code.
inline constexpr char32_t kMixedMask = 0xFF000004;
// A letter of a word.
inline constexpr char32_t kWordUpperMask = 0xFF000005;
inline constexpr char32_t kWordLowerMask = 0xFF000006;
inline constexpr char32_t kForeignMask = 0xFF000007;
// A whole word of a name: `Name`, `NAME` and `name`.
inline constexpr char32_t kNameMask = 0xFF000008;
inline constexpr char32_t kUpperNameMask = 0xFF000009;
inline constexpr char32_t kLowerNameMask = 0xFF00000A;

inline bool IsNameMask(char32_t token) { return token >= kNameMask && token <= kLowerNameMask; }
inline bool IsMask(char32_t token) { return token >= kDigitMask && token <= kLowerNameMask; }
inline bool IsCodeMask(char32_t token) {
  return token == kDigitMask || token == kUpperMask || token == kLowerMask || token == kMixedMask;
}

// Keeps what is common, and the first `prefix` characters of all but names and e-mail addresses.
// The pattern has at least one mask.
Pattern PatternOf(const Value& value, size_t prefix, const Habits& habits);

// The mask after which a pattern widens: its last name, or else its last mask but a check digit.
size_t WideningPlace(const Pattern& pattern);

// Where the run of equal tokens that ends at `place` begins.
inline size_t StartOfRun(const Pattern& pattern, size_t place) {
  return pattern.find_last_not_of(pattern[place], place) + 1;
}

// For people, such as `<ORD-####>`. Different patterns may look the same.
std::string ShowPattern(const Pattern& pattern);

// The values that have one pattern.
struct PatternGroup {
  Pattern pattern;
  std::vector<const Value*> values;
};

// Groups the protected values, in the order of their first rows. `prefixes` has a length for each.
std::vector<PatternGroup> GroupByPattern(std::span<const Value> values,
                                         std::span<const size_t> prefixes, const Habits& habits);

}  // namespace tabgen
