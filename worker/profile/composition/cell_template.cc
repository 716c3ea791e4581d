#include "worker/profile/composition/cell_template.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "core/reserved_cells.h"
#include "worker/profile/privacy/characters.h"

namespace tabgen {
namespace {

// In the order of Quotation::Case.
constexpr auto kCaseNames = std::to_array<std::string_view>({"", ".lower", ".upper"});
constexpr std::string_view kSkip = ".skip";

std::string ToText(const Quotation& quotation) {
  return absl::StrCat("{", quotation.column, "}",
                      kCaseNames[static_cast<size_t>(quotation.letters)],
                      quotation.skipped > 0 ? absl::StrCat(kSkip, quotation.skipped) : "");
}

std::optional<Quotation> ParseQuotation(std::string_view text) {
  const size_t end = text.rfind('}');
  if (!text.starts_with('{') || end == std::string_view::npos) return std::nullopt;
  Quotation quotation = {std::string(text.substr(1, end - 1))};
  text.remove_prefix(end + 1);
  for (size_t i = 1; i < kCaseNames.size(); ++i) {
    if (absl::ConsumePrefix(&text, kCaseNames[i])) quotation.letters = Quotation::Case(i);
  }
  const bool is_whole = text.empty() || (absl::ConsumePrefix(&text, kSkip) &&
                                         absl::SimpleAtoi(text, &quotation.skipped));
  return is_whole ? std::optional(std::move(quotation)) : std::nullopt;
}

}  // namespace

std::string Quotation::Of(std::string_view cell) const {
  std::string text(cell);
  if (skipped > 0) text = JoinCharacters(SplitCharacters(cell).erase(0, skipped));
  if (letters == Case::kLower) absl::AsciiStrToLower(&text);
  if (letters == Case::kUpper) absl::AsciiStrToUpper(&text);
  return text;
}

// No input holds the reserved mark, so it can separate literals and names without any escapes.
std::string CellTemplate::ToCell() const {
  std::string cell = absl::StrCat(kReservedMark, "<", literals.front());
  for (size_t i = 0; i < quotations.size(); ++i) {
    absl::StrAppend(&cell, kReservedMark, ToText(quotations[i]), kReservedMark, literals[i + 1]);
  }
  return cell + ">";
}

std::optional<CellTemplate> CellTemplate::FromCell(std::string_view cell) {
  if (!absl::ConsumePrefix(&cell, kReservedMark) || !absl::ConsumePrefix(&cell, "<") ||
      !absl::ConsumeSuffix(&cell, ">")) {
    return std::nullopt;
  }
  const std::vector<std::string_view> parts = absl::StrSplit(cell, kReservedMark);
  if (parts.size() % 2 == 0) return std::nullopt;
  CellTemplate parsed = {{std::string(parts.front())}};
  for (size_t i = 1; i < parts.size(); i += 2) {
    std::optional<Quotation> quotation = ParseQuotation(parts[i]);
    if (!quotation) return std::nullopt;
    parsed.quotations.push_back(*std::move(quotation));
    parsed.literals.emplace_back(parts[i + 1]);
  }
  return parsed;
}

std::string CellTemplate::Fill(absl::FunctionRef<std::string(size_t index)> cell_of) const {
  std::string cell = literals.front();
  for (size_t i = 0; i < quotations.size(); ++i) {
    absl::StrAppend(&cell, quotations[i].Of(cell_of(i)), literals[i + 1]);
  }
  return cell;
}

}  // namespace tabgen
