// Checks on a delimited file's quotes that Arrow's lenient parser does not make.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace tabgen {

// Refuses a quoted cell that is not closed where a cell ends, since it would swallow the rows after
// it, and removes the spaces round quoted cells. Lines keep their numbers.
absl::Status TidyQuotes(char separator, std::string& text);

}  // namespace tabgen
