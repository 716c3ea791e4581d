// Writes rows as JSON.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/nested/record_tree.h"
#include "core/text_cells.h"

namespace tabgen {

// One object a line, nested as the input was. Values from a file with types keep those types and
// their spelling. Of delimited text, a missing cell, or one that is not of its column's type, is
// null. Names and cells must be UTF-8.
std::string EncodeJsonLines(const TextRows& rows);

// A scalar's own text, or the JSON text of an array or an object. It may lie in `scratch`.
std::string_view PlainText(const RecordNode& node, int32_t row, std::string& scratch);

}  // namespace tabgen
