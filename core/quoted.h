// Puts a user's text into a message.
#pragma once

#include <string>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace tabgen {

// `text` in quotes, with control characters escaped, and cut between characters if it is long.
inline std::string Quoted(std::string_view text) {
  size_t size = 120;
  while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U) ++size;
  return absl::StrCat("\"", absl::Utf8SafeCEscape(text.substr(0, size)),
                      size < text.size() ? "...\"" : "\"");
}

}  // namespace tabgen
