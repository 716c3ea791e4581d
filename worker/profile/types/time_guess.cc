#include "worker/profile/types/time_guess.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "re2/re2.h"

#include "core/time_names.h"

namespace tabgen {
namespace {

constexpr size_t kLongestCell = 64;

// A part of the cell that a directive stands for.
struct Field {
  std::string_view text;
  char letter = 0;
};

using Fields = std::vector<Field>;

// Matches `text`, and adds a field for each group that is not empty. `letters` has one for each.
bool AddGroups(std::string_view text, const RE2& grammar, std::string_view letters,
               Fields& fields) {
  std::array<std::string_view, 9> groups;
  const int count = static_cast<int>(letters.size()) + 1;
  if (!grammar.Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), count)) return false;
  for (int i = 1; i < count; ++i) {
    if (!groups[i].empty()) fields.push_back({groups[i], letters[i - 1]});
  }
  return true;
}

// Such as `20240309` and `20240309T143005Z`. Only a likely year sets these apart from numbers.
bool AddCompactDate(std::string_view cell, Fields& fields) {
  static const LazyRE2 compact = {
      R"(^(19\d\d|20\d\d|9999)(\d\d)(?:(\d\d)(?:[T _]?(\d\d)(\d\d)(\d\d(?:\.\d+)?)?(Z|[+-]\d{4})?)?)?$)"};
  return AddGroups(cell, *compact, "YmdHMSz", fields);
}

void AddClock(std::string_view cell, Fields& fields) {
  static const LazyRE2 clock = {
      R"((?:^|[^\d])(\d{1,3}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?(?: *([AaPp][Mm])\b)?)"
      R"((?: ?((?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?|Z|[A-Z]{2,3}T|UTC)\b)?)"};
  static const LazyRE2 hour = {R"(\b(\d\d?) ?([AaPp][Mm])$)"};
  if (!AddGroups(cell, *clock, "HMSpz", fields) && !AddGroups(cell, *hour, "Hp", fields)) return;
  const std::string_view hours = fields.front().text;
  if (std::ranges::count(fields, 'p', &Field::letter) > 0) {
    fields.front().letter = 'I';
  } else if (hours.data() == cell.data() &&
             (hours.size() > 2 || (hours.size() == 2 && hours > "23"))) {
    fields.front().letter = 'K';
  }
}

// The runs of digits and the runs of letters that no field has.
std::vector<std::string_view> FreeRuns(std::string_view cell, const Fields& fields) {
  std::vector<std::string_view> runs;
  for (const auto* at = cell.begin(); at != cell.end();) {
    const auto field = std::ranges::find(fields, at, [](const Field& f) { return f.text.begin(); });
    if (field != fields.end()) {
      at = field->text.end();
    } else if (absl::ascii_isalnum(*at)) {
      const auto is_alike = absl::ascii_isdigit(*at) ? absl::ascii_isdigit : absl::ascii_isalpha;
      at = runs.emplace_back(at, std::find_if_not(at, cell.end(), is_alike)).end();
    } else {
      ++at;
    }
  }
  return runs;
}

// Returns false for a word that has no place in a date.
bool AddWord(std::string_view word, bool follows_digit, Fields& fields) {
  static const LazyRE2 ordinal = {"(?i)st|nd|rd|th"};
  static const LazyRE2 filler = {"T|at|of|UTC"};
  if (FindName(word, kMonthNames)) {
    fields.push_back({word, 'b'});
  } else if (FindName(word, kWeekdayNames)) {
    fields.push_back({word, 'a'});
  } else if (follows_digit && RE2::FullMatch(word, *ordinal)) {
    fields.push_back({word, 'o'});
  } else {
    return RE2::FullMatch(word, *filler);
  }
  return true;
}

// The directives of the numbers that go with a month's name.
std::string_view BesideMonthName(std::span<const std::string_view> numbers, std::string_view cell) {
  if (numbers.size() == 2) {
    if (numbers[0].size() == 4) return "Yd";
    return numbers[1].size() == 4 ? "dY" : "dy";
  }
  if (numbers.size() != 1) return "";
  static const LazyRE2 month_and_year = {R"([[:alpha:]]+(?:-| ?')\d\d)"};
  if (numbers[0].size() == 4) return "Y";
  return RE2::FullMatch(cell, *month_and_year) ? "y" : "d";
}

// The directives of a date that is all numbers. Versions, decimals and ranges have none.
std::string_view OfNumbersAlone(std::string_view date, DateOrder order, bool& depends_on_order) {
  static const LazyRE2 year_first = {
      R"(\d{4}(?:[-/]|\. ?|[年년] ?)\d\d?(?:[-/]|\. ?|[月월] ?)\d\d?)"};
  static const LazyRE2 year_and_month = {R"((?:19|20)\d\d[-/年]\d\d?)"};
  static const LazyRE2 month_and_year = {R"(\d\d?[-/](?:19|20)\d\d)"};
  static const LazyRE2 year_last = {R"(\d\d?(?:[-/ ]|\. ?)\d\d?(?:[-/ ]|\. ?)\d{4})"};
  static const LazyRE2 all_short = {R"(\d\d?/\d\d?/\d\d|\d\d-\d\d-\d\d|\d\d\.\d\d\.\d\d)"};
  if (RE2::FullMatch(date, *year_first)) return "Ymd";
  if (RE2::FullMatch(date, *year_and_month)) return "Ym";
  if (RE2::FullMatch(date, *month_and_year)) return "mY";
  const bool has_century = RE2::FullMatch(date, *year_last);
  if (!has_century && !RE2::FullMatch(date, *all_short)) return "";
  depends_on_order = true;
  constexpr auto kWithCentury = std::to_array<std::string_view>({"dmY", "mdY", ""});
  constexpr auto kWithout = std::to_array<std::string_view>({"dmy", "mdy", "ymd"});
  return (has_century ? kWithCentury : kWithout)[static_cast<size_t>(order)];
}

// Returns false unless what the clock has left of the cell is a date, or nothing.
bool AddDate(std::string_view cell, DateOrder order, Fields& fields, bool& depends_on_order) {
  const Fields clock = fields;
  std::vector<std::string_view> numbers;
  for (const std::string_view run : FreeRuns(cell, clock)) {
    const bool follows_digit = !numbers.empty() && numbers.back().end() == run.begin();
    if (absl::ascii_isdigit(run.front())) {
      numbers.push_back(run);
    } else if (!AddWord(run, follows_digit, fields)) {
      return false;
    }
  }
  if (numbers.empty()) {
    // `10:00-12:00` is a range, and no time with an offset.
    const bool is_range = clock.size() == 3 && clock.back().text.starts_with('-');
    return !clock.empty() && fields.size() == clock.size() && !is_range;
  }
  const std::string_view letters =
      std::ranges::count(fields, 'b', &Field::letter) == 1
          ? BesideMonthName(numbers, cell)
          : OfNumbersAlone({numbers.front().begin(), numbers.back().end()}, order,
                           depends_on_order);
  for (size_t i = 0; i < letters.size(); ++i) fields.push_back({numbers[i], letters[i]});
  return !letters.empty();
}

std::string SpellingOfWord(const Field& field) {
  if (absl::EqualsIgnoreCase(field.text, "May")) return "";
  const bool is_long =
      field.text.size() > kShortNameSize && !absl::EqualsIgnoreCase(field.text, "Sept");
  const bool is_upper = absl::ascii_isupper(field.text.back());
  const bool is_lower = absl::ascii_islower(field.text.front());
  std::string spelling = "%";
  if (is_upper && field.letter != 'p') spelling += '^';
  if (is_lower && field.letter != 'o') spelling += '#';
  return spelling + (is_long ? absl::ascii_toupper(field.letter) : field.letter);
}

// `before` is the text between the field and the one before it.
std::string SpellingOf(const Field& field, std::string_view before) {
  const std::string_view letter(&field.letter, 1);
  if (absl::StrContains("abop", letter)) return SpellingOfWord(field);
  if (field.letter == 'S') return absl::StrContains(field.text, ',') ? "%,S" : "";
  if (!absl::StrContains("mdHIK", letter)) return "";
  if (field.text.size() == 1) return absl::StrCat(before.ends_with("  ") ? "%_" : "%-", letter);
  return field.text.front() == '0' ? absl::StrCat("%", letter) : "";
}

}  // namespace

std::optional<TimeGuess> GuessTimePattern(std::string_view cell, DateOrder order) {
  cell = absl::StripAsciiWhitespace(cell);
  if (cell.size() > kLongestCell || absl::StrContains(cell, '%')) return std::nullopt;
  TimeGuess guess;
  Fields fields;
  if (!AddCompactDate(cell, fields)) {
    AddClock(cell, fields);
    if (!AddDate(cell, order, fields, guess.depends_on_order)) return std::nullopt;
  }
  std::ranges::sort(fields, {}, [](const Field& field) { return field.text.begin(); });
  const auto* at = cell.begin();
  for (const Field& field : fields) {
    const std::string_view before(std::exchange(at, field.text.end()), field.text.begin());
    for (const char character : before) {
      if (character != ' ' || !guess.pattern.ends_with(' ')) guess.pattern += character;
    }
    guess.pattern += {'%', field.letter};
    guess.spellings.push_back(SpellingOf(field, before));
  }
  guess.pattern.append(at, cell.end());
  return guess;
}

}  // namespace tabgen
