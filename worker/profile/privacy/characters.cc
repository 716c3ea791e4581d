#include "worker/profile/privacy/characters.h"

#include "absl/strings/ascii.h"

#include "worker/profile/privacy/stable_hash.h"

namespace tabgen {

Characters SplitCharacters(std::string_view text) {
  Characters characters;
  characters.reserve(text.size());
  for (const unsigned char byte : text) {
    const bool continues = (byte & 0xC0) == 0x80 && !characters.empty() &&
                           characters.back() >= 0x80 && characters.back() < 0x1000000;
    if (continues) {
      characters.back() = characters.back() << 8 | byte;
    } else {
      characters.push_back(byte);
    }
  }
  return characters;
}

std::string JoinCharacters(std::u32string_view characters) {
  std::string text;
  for (const char32_t character : characters) {
    for (int shift = 24; shift >= 0; shift -= 8) {
      if (character >> shift != 0 || shift == 0) text += static_cast<char>(character >> shift);
    }
  }
  return text;
}

CharacterKind KindOf(char32_t character) {
  using enum CharacterKind;
  const auto within = [&](char32_t first, char32_t last) {
    return first <= character && character <= last;
  };
  if (within('0', '9')) return kDigit;
  if (within('a', 'z')) return kLower;
  if (within('A', 'Z')) return kUpper;
  // The rest of ASCII and of Latin-1; general symbols; the punctuation of East Asian scripts.
  if (character < 0xC380 || character == 0xC397 || character == 0xC3B7 ||
      within(0xE28080, 0xE2AFBF) || within(0xE38080, 0xE380BF)) {
    return kMark;
  }
  if (character <= 0xC39E) return kUpper;
  // The Latin extensions and the combining accents; Vietnamese.
  return character <= 0xCDAF || within(0xE1B880, 0xE1BBBF) ? kLower : kForeign;
}

size_t EndOfWord(std::u32string_view characters, size_t begin) {
  while (begin < characters.size() && IsLetter(characters[begin])) ++begin;
  return begin;
}

std::vector<std::string> WordsOf(std::string_view text) {
  const Characters characters = SplitCharacters(text);
  std::vector<std::string> words;
  for (size_t begin = 0, end = 0; begin < characters.size(); begin = end + 1) {
    end = EndOfWord(characters, begin);
    if (end > begin) words.push_back(JoinCharacters({&characters[begin], end - begin}));
  }
  return words;
}

uint64_t HashIgnoringCase(std::string_view text) {
  return HashText(absl::AsciiStrToLower(absl::StripAsciiWhitespace(text)));
}

}  // namespace tabgen
