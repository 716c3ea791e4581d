// JSON's numbers and strings, as they are spelled.
#pragma once

#include <string>
#include <string_view>

namespace tabgen {

bool IsJsonNumber(std::string_view text);

// NaN and the infinities, which JSON lacks but Python writes.
bool IsNonFinite(std::string_view text);

// Whether the text is a number, `true`, `false` or one of those above.
bool IsJsonLiteral(std::string_view text);

// `text` is UTF-8.
void AppendJsonString(std::string_view text, std::string& out);

// In a column of mixed types, a string that would read as something else stands in quotes.
std::string MixedCellOfString(std::string_view text);
// The string that such a column's cell stands for, if the cell is no literal.
std::string_view StringOfMixedCell(std::string_view cell);

}  // namespace tabgen
