// Writes rows as delimited text.
#pragma once

#include <string>

#include "core/text_cells.h"

namespace tabgen {

// Delimited text in the layout's dialect, with quotes only where they are needed. The column names
// come first if `starts_file` and the dialect has a header. An array is written as JSON text, and
// a reserved cell as an empty one.
std::string EncodeCsv(const TextRows& rows, bool starts_file);

}  // namespace tabgen
