#include "worker/report/page/html.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace tabgen::report {
namespace {

// No name or label needs more to be recognised, and a page repeats some of them many times.
constexpr int kMostCharacters = 400;

}  // namespace

std::string Html::Markup(std::string_view text) {
  std::string shown = Clipped(text, kMostCharacters);
  std::ranges::replace_if(shown, absl::ascii_iscntrl, ' ');
  // The last five turn the direction of all the text that follows them.
  // NOLINTBEGIN(misc-misleading-bidirectional): they are named here to be removed.
  return absl::StrReplaceAll(shown, {{"&", "&amp;"},
                                     {"<", "&lt;"},
                                     {">", "&gt;"},
                                     {"\"", "&quot;"},
                                     {"'", "&#39;"},
                                     {"\xE2\x80\xAA", ""},
                                     {"\xE2\x80\xAB", ""},
                                     {"\xE2\x80\xAD", ""},
                                     {"\xE2\x80\xAE", ""},
                                     {"\xE2\x81\xA7", ""}});
  // NOLINTEND(misc-misleading-bidirectional)
}

std::string Html::Markup(double number) { return absl::StrCat(std::round(number * 100) / 100); }

void Html::Fill(Pattern pattern, std::initializer_list<std::string_view> values) {
  std::string_view rest = pattern.text;
  for (const std::string_view value : values) {
    const size_t place = rest.find("{}");
    absl::StrAppend(&markup_, rest.substr(0, place), value);
    rest = rest.substr(std::min(place, rest.size()) + 2);
  }
  markup_ += rest;
}

std::string Clipped(std::string_view text, int characters) {
  size_t last_start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if ((static_cast<unsigned char>(text[i]) & 0xC0U) == 0x80U) continue;
    if (characters-- == 0) return absl::StrCat(text.substr(0, last_start), "…");
    last_start = i;
  }
  return std::string(text);
}

}  // namespace tabgen::report
