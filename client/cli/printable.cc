#include "client/cli/printable.h"

#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "utf8_validity.h"

namespace tabgen {

std::string Printable(std::string_view text, std::string_view kept) {
  std::string out;
  const auto escape = [&](char c) {
    absl::StrAppendFormat(&out, "\\x%02x", static_cast<uint8_t>(c));
  };
  while (!text.empty()) {
    const size_t valid = utf8_range::SpanStructurallyValid(text);
    for (size_t i = 0; i < valid; ++i) {
      // U+0080 to U+009F are control characters too.
      if (text[i] == '\xC2' && static_cast<uint8_t>(text[i + 1]) < 0xA0) {
        escape(text[++i]);
      } else if (absl::ascii_iscntrl(text[i]) && !absl::StrContains(kept, text[i])) {
        escape(text[i]);
      } else {
        out += text[i];
      }
    }
    if (valid == text.size()) break;
    escape(text[valid]);
    text.remove_prefix(valid + 1);
  }
  return out;
}

}  // namespace tabgen
