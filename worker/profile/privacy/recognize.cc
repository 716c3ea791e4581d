#include "worker/profile/privacy/recognize.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"

#include "worker/profile/column_view.h"
#include "worker/profile/privacy/characters.h"
#include "worker/profile/privacy/numbering.h"
#include "worker/profile/privacy/personal_cells.h"

namespace tabgen {
namespace {

constexpr int64_t kSampleSize = 400;
// A set of up to this many codes that repeat is a category, whatever its header says.
constexpr int64_t kSmallSet = 32;
// With more than this many, codes are keys even if each of them occurs often.
constexpr int64_t kLargeSet = 256;

// Words of headers.
constexpr std::string_view kPhoneWords =
    "phone telephone tel mobile cell cellphone fax msisdn contact phonenumber telefon telefono";
constexpr std::string_view kCardWords = "card cc pan creditcard cardnumber ccnum";
constexpr std::string_view kPersonalNameWords =
    "surname forename firstname lastname fullname givenname nickname fname lname vorname nachname "
    "apellido prenom";
constexpr std::string_view kNameWords = "name names nombre nom nome naam";
constexpr std::string_view kNamePartWords = "first last full given family middle maiden sur legal";
constexpr std::string_view kPersonWords =
    "person customer client patient employee user contact student author owner manager doctor "
    "physician teacher member passenger driver agent buyer seller sender recipient holder "
    "cardholder applicant guest player director actor reviewer assignee maintainer spouse father "
    "mother rep by";
constexpr std::string_view kPostcodeWords = "zip zipcode postcode postal postalcode plz";
constexpr std::string_view kPersonalKeyWords = "ssn iban passport mrn username login";
constexpr std::string_view kRankWords = "rank ranking placing position";
constexpr std::string_view kKeyWords = "id uuid guid key pk sku identifier";
constexpr std::string_view kWeakKeyWords =
    "no nr num number code ref reference serial index account token hash";

// A column's header, and an even sample of its distinct cells.
class Evidence {
 public:
  Evidence(std::string_view header, std::span<const CountedCell> cells) : cells_(cells) {
    std::string spaced;
    for (const char character : header) {
      if (absl::ascii_isupper(character) && !spaced.empty() && absl::ascii_islower(spaced.back())) {
        spaced += ' ';
      }
      spaced += character;
    }
    words_ = WordsOf(spaced);
    for (const int64_t i : SpreadRows(std::ssize(cells), kSampleSize)) {
      if (cells[i].text != "0" && IsPlaceholder(cells[i].text)) continue;
      sample_.push_back(absl::StripAsciiWhitespace(cells[i].text));
    }
    for (const CountedCell& cell : cells) rows_ += IsPlaceholder(cell.text) ? 1 : cell.rows;
  }

  bool HeaderHas(std::string_view list) const {
    return std::ranges::any_of(words_, [&](const auto& word) { return IsListed(word, list); });
  }
  bool HeaderEndsIn(std::string_view list) const {
    return !words_.empty() && IsListed(words_.back(), list);
  }
  // Also as in `customerid`.
  bool HeaderEndsInId() const {
    return !words_.empty() && absl::EndsWithIgnoreCase(words_.back(), "id");
  }
  bool HeaderIs(std::string_view list) const { return words_.size() == 1 && HeaderHas(list); }

  // Whether at least `share` of the distinct cells pass `test`.
  bool Most(double share, bool (*test)(std::string_view)) const {
    const auto passed = static_cast<double>(std::ranges::count_if(sample_, test));
    return passed > 0 && passed >= share * static_cast<double>(sample_.size());
  }

  bool HasOneWidth() const {
    std::map<size_t, size_t> counts;
    return std::ranges::any_of(sample_, [&](std::string_view cell) {
      return 10 * ++counts[cell.size()] >= 9 * sample_.size();
    });
  }

  std::optional<v1::Invention::Counter> Counter() const {
    std::vector<std::string_view> texts(cells_.size());
    std::ranges::transform(cells_, texts.begin(), &CountedCell::text);
    return FindCounter(texts);
  }

  std::span<const std::string_view> sample() const { return sample_; }
  int64_t distinct() const { return std::ssize(cells_); }
  bool IsUnique() const { return distinct() == rows_ && rows_ > 1; }
  bool IsNearlyUnique() const { return 10 * distinct() >= 9 * rows_ && rows_ > 1; }
  // Whether new rows would often bring new values.
  bool IsOpen() const {
    return IsNearlyUnique() || (distinct() > kSmallSet && 4 * distinct() > rows_);
  }

 private:
  std::span<const CountedCell> cells_;
  std::vector<std::string> words_;
  std::vector<std::string_view> sample_;
  // A placeholder counts as one row, however many have it.
  int64_t rows_ = 0;
};

bool IsCapitalised(std::string_view cell) {
  return MayBeName(cell) && std::ranges::all_of(WordsOf(cell), [](const std::string& word) {
           return !absl::ascii_islower(word.front()) || IsNameParticle(word);
         });
}

bool IsFullName(std::string_view cell) { return IsCapitalised(cell) && WordsOf(cell).size() > 1; }

bool AreNames(const Evidence& column) {
  if (!column.Most(0.7, MayBeName)) return false;
  const bool says_name = column.HeaderEndsIn(kNameWords);
  const bool says_person = column.HeaderHas(kPersonWords);
  if (column.HeaderHas(kPersonalNameWords) ||
      (column.HeaderHas(kNameWords) && column.HeaderHas(kNamePartWords)) ||
      (says_name && says_person) ||
      (column.HeaderIs(kNameWords) && column.Most(0.7, IsCapitalised))) {
    return true;
  }
  const bool are_full = column.Most(0.7, IsFullName);
  if (column.HeaderEndsIn(kPersonWords) && are_full &&
      (column.distinct() > kSmallSet || column.IsNearlyUnique())) {
    return true;
  }
  // One or two given names among a few labels may be places or products.
  if (says_name || says_person) return column.Most(0.2, HasGivenName);
  return column.distinct() >= 3 &&
         column.Most(are_full && column.distinct() > 10 ? 0.2 : 0.5, HasGivenName);
}

bool IsDigits(std::string_view cell) {
  return !cell.empty() && std::ranges::all_of(cell, absl::ascii_isdigit);
}

bool HasLeadingZero(std::string_view cell) {
  return IsDigits(cell) && cell.size() > 1 && cell.front() == '0';
}

bool IsWhole(std::string_view cell) {
  double number = 0;
  return !cell.empty() &&
         (IsDigits(cell) || !absl::StrContains(cell, '.') || !absl::SimpleAtod(cell, &number));
}

// A UUID, or a hash.
bool IsLongHex(std::string_view cell) {
  return cell.size() >= 24 && !IsDigits(cell) &&
         cell.find_first_not_of("0123456789abcdefABCDEF-{}") == std::string_view::npos;
}

// Has a digit after a letter or an inner dash, which no number with a unit has.
bool IsCode(std::string_view cell) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("-_#/", c);
  };
  double number = 0;
  if (!std::ranges::all_of(cell, is_plain) || absl::SimpleAtod(cell, &number)) return false;
  const size_t last_digit = cell.find_last_of("0123456789");
  return last_digit != std::string_view::npos && cell.front() != '-' &&
         !IsDigits(cell.substr(0, last_digit + 1));
}

// Account numbers are long, of one width, and begin with any digit, as few measurements do.
bool AreRandomDigits(const Evidence& column) {
  std::map<char, size_t> firsts;
  for (const std::string_view cell : column.sample()) {
    if (cell.size() < 8) return false;
    if (4 * ++firsts[cell.front()] > column.sample().size()) return false;
  }
  return column.HasOneWidth() && firsts.size() >= 9 &&
         !column.Most(0.5, [](std::string_view cell) { return cell.ends_with('0'); });
}

// Enough whole numbers in a row are no measurement, unless they are years or ranks.
bool IsRowCounter(const Evidence& column) {
  if (column.HeaderEndsIn(kRankWords)) return false;
  const std::optional<v1::Invention::Counter> counter = column.Counter();
  if (!counter || counter->step() != 1) return false;
  const bool are_years = column.Most(1, [](std::string_view cell) {
    return cell.size() == 4 && cell >= "1500" && cell <= "2200";
  });
  return !are_years && column.distinct() >= (counter->first() <= 1 ? 10 : 100);
}

bool AreIdentifiers(const Evidence& column) {
  if (column.Most(0.9, IsLongHex)) return true;
  if (!column.Most(0.98, IsWhole)) return false;
  if (column.HeaderHas(kPersonalKeyWords) && column.distinct() > 2 &&
      (column.HeaderEndsIn(kPersonalKeyWords) || column.HeaderEndsIn(kWeakKeyWords))) {
    return true;
  }
  if (column.HeaderEndsIn(kKeyWords))
    return column.distinct() > kSmallSet || column.IsNearlyUnique();
  if (column.Most(0.9, IsCode)) {
    return column.IsNearlyUnique() ||
           (column.HasOneWidth() && (column.IsOpen() || column.distinct() > kLargeSet));
  }
  if (!column.Most(0.95, IsDigits) || !column.IsOpen()) return false;
  if (column.Most(0, HasLeadingZero) && column.HasOneWidth()) return true;
  if (column.HeaderEndsIn(kWeakKeyWords) || column.HeaderEndsInId()) {
    if (column.IsNearlyUnique() && (column.HasOneWidth() || column.Counter())) return true;
  }
  return column.IsUnique() && (IsRowCounter(column) || AreRandomDigits(column));
}

}  // namespace

std::optional<v1::ColumnType> RecognizeCell(std::string_view cell) {
  cell = absl::StripAsciiWhitespace(cell);
  if (IsEmailAddress(cell)) return v1::COLUMN_TYPE_EMAIL;
  if (IsCardNumber(cell)) return v1::COLUMN_TYPE_CARD;
  if (IsPhoneNumber(cell)) return v1::COLUMN_TYPE_PHONE;
  return std::nullopt;
}

std::optional<v1::ColumnType> RecognizeColumn(std::string_view header,
                                              std::span<const CountedCell> cells) {
  const Evidence column(header, cells);
  if (column.Most(0.6, IsEmailAddress)) return v1::COLUMN_TYPE_EMAIL;
  // One number in ten passes Luhn's check by chance.
  if ((column.distinct() >= 3 && column.Most(0.8, IsCardNumber)) ||
      (column.HeaderHas(kCardWords) && column.Most(0.8, MayBeCardNumber))) {
    return v1::COLUMN_TYPE_CARD;
  }
  if (column.Most(0.6, IsPhoneNumber) ||
      (column.HeaderHas(kPhoneWords) && !column.HeaderEndsIn(kKeyWords) &&
       column.Most(0.8, MayBePhoneNumber))) {
    return v1::COLUMN_TYPE_PHONE;
  }
  if (column.HeaderEndsIn(kPostcodeWords) ||
      (column.HeaderHas(kPostcodeWords) && column.HeaderEndsIn(kWeakKeyWords))) {
    return v1::COLUMN_TYPE_CATEGORY;
  }
  if (AreNames(column)) return v1::COLUMN_TYPE_NAME;
  if (AreIdentifiers(column)) return v1::COLUMN_TYPE_IDENTIFIER;
  return std::nullopt;
}

}  // namespace tabgen
