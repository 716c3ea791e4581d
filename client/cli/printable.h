// Makes users' text safe for a terminal.
#pragma once

#include <string>
#include <string_view>

namespace tabgen {

// Writes control characters, other than those in `kept`, and bytes that are not UTF-8 as `\xNN`.
std::string Printable(std::string_view text, std::string_view kept = "");

}  // namespace tabgen
