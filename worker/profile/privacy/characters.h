// The characters of UTF-8 text, and the few kinds that patterns tell apart.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tabgen {

// Each character is its UTF-8 bytes in one number, so 'é' is 0xC3A9 and ASCII is itself.
using Characters = std::u32string;

Characters SplitCharacters(std::string_view text);
std::string JoinCharacters(std::u32string_view characters);

enum class CharacterKind {
  kDigit,
  // Latin letters, with or without accents.
  kUpper,
  kLower,
  // The letters of other scripts, and pictures.
  kForeign,
  // Spaces, punctuation and symbols.
  kMark,
};

CharacterKind KindOf(char32_t character);

inline bool IsLetter(char32_t character) {
  return KindOf(character) != CharacterKind::kDigit && KindOf(character) != CharacterKind::kMark;
}

// Where the run of letters that begins at `begin` ends.
size_t EndOfWord(std::u32string_view characters, size_t begin);

// The runs of letters in `text`.
std::vector<std::string> WordsOf(std::string_view text);

// The same for texts that differ only in ASCII case, or in the spaces round them.
uint64_t HashIgnoringCase(std::string_view text);

}  // namespace tabgen
