#include "worker/profile/privacy/personal_cells.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

#include "worker/profile/privacy/characters.h"

namespace tabgen {
namespace {

// Enough names that a column of people from most parts of the world has a good share of them.
constexpr std::string_view kGivenNames =
    "aaron adam ahmed aisha alan albert alejandro alex alexander ali alice amanda amir amit amy "
    "ana andrea andreas andrew angela ann anna anne anthony antonio arjun ashley barbara ben "
    "benjamin betty bob brandon brenda brian carlos carmen carol catherine charles chloe chris "
    "christian christina christine christopher claire claudia cynthia dan daniel dave david "
    "deborah dennis diana diego dmitri donald donna dorothy edward elena elizabeth emily emma eric "
    "erin ethan eva eve fatima francesco francisco frank gabriel gary george giovanni giulia grace "
    "gregory hannah hans hassan heather heidi helen henry hiroshi ibrahim isabel isabella ivan "
    "jack jacob james jan jane janet jason javier jean jeffrey jennifer jeremy jessica joe john "
    "jonathan jorge jose josé joseph joshua juan judy julia julie justin karen karl kate katherine "
    "kathleen kelly kenji kenneth kevin kimberly kyle larry lars laura lauren lena leo li liam "
    "linda lisa luca lucas lucia lucy luis manuel marco margaret maria maría marie mark marta "
    "martin mary matthew megan mehmet mei melissa mia michael michelle miguel mike mohamed "
    "mohammed muhammad nancy natalia nathan nicholas nicole nina noah olga oliver olivia omar "
    "oscar pablo pamela patricia patrick paul pedro peter pierre priya rachel rahul raj raymond "
    "rebecca richard robert ronald rosa ruth ryan sam samantha samuel sandra sara sarah scott "
    "sergei sharon sofia sophia sophie stefan stephanie stephen steven susan thomas timothy tom "
    "tyler victor wei william yuki yusuf zoe";

// Each has at most one syllable, so no invented name can be mistaken for one.
constexpr std::string_view kNameParticles =
    "mr mrs ms mx miss dr prof sir rev jr sr ii iii iv phd md van von de der den da di du del la "
    "le al el bin ibn and of the";

constexpr std::string_view kPlaceholders =
    "unknown none n/a na null missing anonymous guest tbd redacted deleted unassigned";

bool HasOnly(std::string_view text, std::string_view allowed) {
  return text.find_first_not_of(allowed) == std::string_view::npos;
}

int64_t CountDigits(std::string_view text) {
  return std::ranges::count_if(text, absl::ascii_isdigit);
}

std::string_view WithoutExtension(std::string_view phone) {
  const size_t mark = phone.find_first_of("ex");
  return mark != std::string_view::npos && HasOnly(phone.substr(mark), "0123456789ext. ")
             ? absl::StripAsciiWhitespace(phone.substr(0, mark))
             : phone;
}

}  // namespace

bool IsEmailAddress(std::string_view cell) {
  const size_t at = cell.find('@');
  if (at == 0 || at == std::string_view::npos) return false;
  const std::string_view domain = cell.substr(at + 1);
  const size_t dot = domain.rfind('.');
  return cell.find_first_of(" \t\n,;:/<>") == std::string_view::npos &&
         !absl::StrContains(domain, '@') && dot != std::string_view::npos && dot > 0 &&
         dot + 2 < domain.size() && absl::ascii_isalpha(domain.back());
}

bool MayBePhoneNumber(std::string_view cell) {
  const std::string_view phone = WithoutExtension(cell);
  // One point alone is a decimal mark.
  return HasOnly(phone, "0123456789 +-()./") && CountDigits(phone) >= 7 &&
         CountDigits(phone) <= 15 && phone.front() != '-' && std::ranges::count(phone, '.') != 1;
}

bool IsPhoneNumber(std::string_view cell) {
  if (!MayBePhoneNumber(cell)) return false;
  const std::string_view phone = WithoutExtension(cell);
  const int64_t digits = CountDigits(phone);
  const std::vector<std::string_view> groups =
      absl::StrSplit(phone, absl::ByAnyChar(" +-()./"), absl::SkipEmpty());
  const auto size_from_end = [&](size_t i) { return groups[groups.size() - i].size(); };
  const bool has_area_in_brackets = absl::StrContains(phone, ')') && phone.back() != ')';
  const bool is_american =
      groups.size() >= 3 && size_from_end(3) == 3 && size_from_end(2) == 3 && size_from_end(1) == 4;
  const bool has_trunk_zero = phone.front() == '0' && groups.size() > 1 && groups[0].size() > 1;
  return has_area_in_brackets ||
         (digits >= 10 && (phone.front() == '+' || is_american || has_trunk_zero));
}

bool MayBeCardNumber(std::string_view cell) {
  return HasOnly(cell, "0123456789 -") && CountDigits(cell) >= 13 && CountDigits(cell) <= 19;
}

bool IsCardNumber(std::string_view cell) {
  return MayBeCardNumber(cell) && cell.front() >= '2' && cell.front() <= '6' &&
         LuhnShortfall(cell) == 0;
}

int LuhnShortfall(std::string_view text) {
  int sum = 0;
  bool doubled = false;
  for (const char character : std::views::reverse(text)) {
    if (!absl::ascii_isdigit(character)) continue;
    const int product = (character - '0') * (doubled ? 2 : 1);
    sum = (sum + product / 10 + product) % 10;
    doubled = !doubled;
  }
  return (10 - sum) % 10;
}

bool MayBeName(std::string_view cell) {
  constexpr size_t kMostWords = 8;
  constexpr std::u32string_view kMarks = U" -.,'\"()";
  constexpr char32_t kApostrophe = 0xE28099;
  const size_t words = WordsOf(cell).size();
  return words > 0 && words <= kMostWords &&
         std::ranges::all_of(SplitCharacters(cell), [&](char32_t character) {
           return IsLetter(character) || character == kApostrophe ||
                  kMarks.find(character) != std::u32string_view::npos;
         });
}

bool HasGivenName(std::string_view cell) {
  // In `Smith, John` it follows the comma.
  const std::vector<std::string> words = WordsOf(cell.substr(cell.find(',') + 1));
  const auto first = std::ranges::find_if_not(words, IsNameParticle);
  return first != words.end() && IsListed(*first, kGivenNames);
}

bool IsNameParticle(std::string_view word) { return IsListed(word, kNameParticles); }

bool IsPlaceholder(std::string_view cell) {
  return IsListed(cell, kPlaceholders) || cell == "-1" || HasOnly(cell, "0 -+().?*/");
}

bool IsListed(std::string_view word, std::string_view list) {
  return std::ranges::any_of(list | std::views::split(' '), [&](const auto& listed) {
    return listed.size() == word.size() &&
           absl::EqualsIgnoreCase(word, std::string_view(listed.begin(), listed.end()));
  });
}

}  // namespace tabgen
