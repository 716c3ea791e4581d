#include "core/json/tokens.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace tabgen {
namespace {

// Returns whether there were any.
bool ConsumeDigits(std::string_view& text) {
  const auto count = std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
  text.remove_prefix(count);
  return count > 0;
}

bool IsQuoted(std::string_view text) {
  return text.size() >= 2 && text.front() == '"' && text.back() == '"';
}

}  // namespace

bool IsJsonNumber(std::string_view text) {
  absl::ConsumePrefix(&text, "-");
  if (!absl::ConsumePrefix(&text, "0") && !ConsumeDigits(text)) return false;
  if (absl::ConsumePrefix(&text, ".") && !ConsumeDigits(text)) return false;
  if (absl::ConsumePrefix(&text, "e") || absl::ConsumePrefix(&text, "E")) {
    if (!absl::ConsumePrefix(&text, "-")) absl::ConsumePrefix(&text, "+");
    if (!ConsumeDigits(text)) return false;
  }
  return text.empty();
}

bool IsNonFinite(std::string_view text) {
  return text == "NaN" || text == "Infinity" || text == "-Infinity";
}

bool IsJsonLiteral(std::string_view text) {
  return IsJsonNumber(text) || text == "true" || text == "false" || IsNonFinite(text);
}

void AppendJsonString(std::string_view text, std::string& out) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kEscapes = "\"\\bfnrt";
  const auto needs_escape = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  out.push_back('"');
  for (const auto* begin = text.begin();;) {
    const auto* const special = std::find_if(begin, text.end(), needs_escape);
    out.append(begin, special - begin);
    if (special == text.end()) break;
    if (const size_t i = kEscaped.find(*special); i != std::string_view::npos) {
      out.append({'\\', kEscapes[i]});
    } else {
      absl::StrAppend(&out, "\\u", absl::Hex(*special, absl::kZeroPad4));
    }
    begin = special + 1;
  }
  out.push_back('"');
}

std::string MixedCellOfString(std::string_view text) {
  return IsJsonLiteral(text) || IsQuoted(text) ? absl::StrCat("\"", text, "\"") : std::string(text);
}

std::string_view StringOfMixedCell(std::string_view cell) {
  return IsQuoted(cell) ? cell.substr(1, cell.size() - 2) : cell;
}

}  // namespace tabgen
