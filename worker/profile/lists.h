// Cells that hold several values in one text, as tables of those values: tags, and free text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/table.h"
#include "core/text_cells.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// Stands for any text in its column, and follows the last word of each.
inline constexpr std::string_view kSomeText = "\uFDD0text";
inline constexpr std::string_view kEndOfText = "\uFDD0end";

// Each word has any one space that stood before it, and so does the first. A word is an address, a
// number, a run of letters, or any other character.
std::vector<std::string> SplitWords(std::string_view text);

std::vector<std::string_view> SplitTags(std::string_view cell, const v1::TagFormat& format);

// A list column's items, and where each row's begin and end.
struct Items {
  Table table;
  // Those of row i are from edge i up to edge i + 1.
  std::vector<int64_t> edges = {0};
};

// Takes the items out of the column `index`, of arrays, tags or text. Tags and words make a table
// of one column with the same name. The cells that are not missing or reserved are then lengths, or
// kSomeText.
Items TakeItems(Table& table, int index, const v1::Column& column);

// Appends the cell of a column of tags or text that has these items.
void AppendJoined(const TextCells& items, const v1::Column& column, std::string& out);

}  // namespace tabgen
