#include "client/cli/spec/condition_text.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "core/quoted.h"

namespace tabgen {
namespace {

using Marks = std::span<const std::string_view>;

// Where one begins another, the longer comes first.
constexpr auto kOperators =
    std::to_array<std::string_view>({"<=", ">=", "<", ">", "!=", "=", " not in (", " in ("});
constexpr Marks kComparisons = Marks(kOperators).first(4);
// Without a closing bracket there is no set, so ` in (` is then part of a name.
constexpr Marks kOperatorsButSets = Marks(kOperators).first(6);
constexpr std::array<std::string_view, 1> kComma = {","};

// A name or a value, and the mark that ends it.
struct Term {
  std::string text;
  // Empty at the end of the input.
  std::string_view mark;
};

std::string_view MarkAtStart(std::string_view text, Marks marks) {
  const auto found = std::ranges::find_if(marks, [&](auto mark) { return text.starts_with(mark); });
  return found == marks.end() ? "" : *found;
}

// Takes a term in quotes, if nothing but spaces parts it from a mark or from the end.
std::optional<Term> TakeQuoted(std::string_view& input, Marks marks) {
  std::string_view rest = absl::StripLeadingAsciiWhitespace(input);
  if (!absl::ConsumePrefix(&rest, "\"")) return std::nullopt;
  std::string text;
  while (true) {
    const size_t quote = rest.find('"');
    if (quote == std::string_view::npos) return std::nullopt;
    text += rest.substr(0, quote);
    rest.remove_prefix(quote + 1);
    if (!absl::ConsumePrefix(&rest, "\"")) break;
    text += '"';
  }
  while (MarkAtStart(rest, marks).empty() && absl::ConsumePrefix(&rest, " ")) {
  }
  const std::string_view mark = MarkAtStart(rest, marks);
  if (mark.empty() && !rest.empty()) return std::nullopt;
  input = rest.substr(mark.size());
  return Term{std::move(text), mark};
}

// Takes all up to the first of `marks`, and that mark.
Term Take(std::string_view& input, Marks marks) {
  if (std::optional<Term> quoted = TakeQuoted(input, marks)) return *std::move(quoted);
  size_t end = 0;
  while (end < input.size() && MarkAtStart(input.substr(end), marks).empty()) ++end;
  Term term{std::string(absl::StripAsciiWhitespace(input.substr(0, end))),
            MarkAtStart(input.substr(end), marks)};
  input.remove_prefix(end + term.mark.size());
  return term;
}

void SetBound(bool is_upper, std::string_view comparison, const std::string& bound,
              v1::Condition& condition) {
  const bool is_excluded = !comparison.ends_with('=');
  if (is_upper) {
    condition.set_high(bound);
    condition.set_high_excluded(is_excluded);
  } else {
    condition.set_low(bound);
    condition.set_low_excluded(is_excluded);
  }
}

// `first` has ended at a comparison, and `rest` follows that.
std::optional<v1::Condition> ParseBounds(const Term& first, std::string_view rest) {
  const bool rises = first.mark.starts_with('<');
  const Term second = Take(rest, kComparisons);
  if (second.text.empty()) return std::nullopt;
  v1::Condition condition;
  if (second.mark.empty()) {
    condition.set_column(first.text);
    SetBound(rises, first.mark, second.text, condition);
    return condition;
  }
  const Term third = Take(rest, kComparisons);
  if (third.text.empty() || !third.mark.empty() || second.mark.starts_with('<') != rises) {
    return std::nullopt;
  }
  condition.set_column(second.text);
  SetBound(!rises, first.mark, first.text, condition);
  SetBound(rises, second.mark, third.text, condition);
  return condition;
}

std::optional<v1::Condition> Parse(std::string_view rest) {
  const Term first = Take(rest, rest.ends_with(')') ? kOperators : kOperatorsButSets);
  if (first.text.empty() || first.mark.empty()) return std::nullopt;
  if (std::ranges::count(kComparisons, first.mark) > 0) return ParseBounds(first, rest);

  v1::Condition condition;
  condition.set_column(first.text);
  condition.set_negated(first.mark == "!=" || first.mark == " not in (");
  const bool is_set = first.mark.ends_with('(');
  if (is_set) rest.remove_suffix(1);
  for (bool has_more = true; has_more;) {
    const Term value = Take(rest, is_set ? kComma : Marks());
    condition.add_values(value.text);
    has_more = !value.mark.empty();
  }
  return condition;
}

}  // namespace

absl::StatusOr<v1::Condition> ParseCondition(std::string_view text) {
  if (std::optional<v1::Condition> condition = Parse(absl::StripAsciiWhitespace(text))) {
    return *std::move(condition);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("--where ", Quoted(text),
                   " is not a condition; write one such as 'city=Paris', 'city!=Paris', "
                   "'city in (Paris, Rome)', 'age>=30' or '30<=age<40'"));
}

absl::StatusOr<v1::Balance::Share> ParseShare(std::string_view text) {
  const size_t equals = text.rfind('=');
  std::string_view amount = text.substr(equals + 1);
  const double whole = absl::ConsumeSuffix(&amount, "%") ? 100 : 1;
  double number = -1;
  const bool is_share = absl::SimpleAtod(amount, &number) && number >= 0 && number <= whole;
  if (equals == std::string_view::npos || !is_share) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--share ", Quoted(text), " is not VALUE=SHARE; write one such as yes=0.3 or yes=30%"));
  }
  std::string_view value = text.substr(0, equals);
  v1::Balance::Share share;
  share.set_value(Take(value, {}).text);
  share.set_share(number / whole);
  return share;
}

}  // namespace tabgen
