// Writes rows as JSON Lines.
#pragma once

#include <string>

#include "core/text_rows.h"

namespace tabgen {

// One JSON object a line. A missing cell, or one that is not of its column's type, is null. Names
// and cells must be UTF-8.
std::string EncodeJsonLines(const TextRows& rows);

}  // namespace tabgen
