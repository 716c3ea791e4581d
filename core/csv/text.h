// Checks on a delimited file's text that Arrow's lenient parser does not make.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace tabgen {

// INVALID_ARGUMENT that names the line on which `text[offset]` stands.
absl::Status LineError(std::string_view text, size_t offset, std::string_view problem);

// Refuses all but UTF-8 text, drops a byte order mark, and ends the last line.
absl::Status PrepareText(std::string& text);

// Refuses a quoted cell that is not closed where a cell ends, since it would swallow the rows after
// it, and removes the spaces round quoted cells. Lines keep their numbers.
absl::Status TidyQuotes(char separator, std::string& text);

}  // namespace tabgen
