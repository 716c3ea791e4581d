#include "worker/profile/lists.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "re2/re2.h"

#include "core/cell_format.h"
#include "core/column_builder.h"
#include "core/reserved_cells.h"
#include "worker/profile/text_columns.h"

namespace tabgen {
namespace {

Items TakeArrayItems(TextColumn& cells) {
  // A copy of the table may still need them.
  Items items = {cells.items.use_count() == 1 ? std::move(*cells.items) : *cells.items,
                 ItemEdges(cells)};
  cells.items = nullptr;
  return items;
}

}  // namespace

std::vector<std::string> SplitWords(std::string_view text) {
  static const LazyRE2 word = {
      R"( ?(?:[\pL\pN._%+-]+@[\pL\pN.-]*\pL|\pL+://\S*[\pL\pN/]|\+?\pN(?:[.,:/ -]?\pN|\) ?\pN| ?\(\pN)*\b|)"
      R"([\p{Han}\p{Hiragana}\p{Katakana}]|[\pL\pM\pN_]+(?:['’]\pL+)?|\S)|(?s:.)|\C)"};
  const std::string spaced = absl::StrCat(" ", text);
  std::vector<std::string> words;
  std::string_view match;
  for (size_t at = 0;
       at < spaced.size() && word->Match(spaced, at, spaced.size(), RE2::ANCHOR_START, &match, 1);
       at += match.size()) {
    words.emplace_back(match);
  }
  return words;
}

std::vector<std::string_view> SplitTags(std::string_view cell, const v1::TagFormat& format) {
  cell = absl::StripSuffix(absl::StripPrefix(cell, format.opening()), format.closing());
  const std::string_view mark = absl::StripAsciiWhitespace(format.separator());
  std::vector<std::string_view> tags =
      absl::StrSplit(cell, mark.empty() ? " " : mark, absl::SkipWhitespace());
  for (std::string_view& tag : tags) {
    tag = absl::StripAsciiWhitespace(tag);
    tag = absl::StripSuffix(absl::StripPrefix(tag, format.quote()), format.quote());
  }
  return tags;
}

Items TakeItems(Table& table, int index, const v1::Column& column) {
  TextColumn& cells = table.columns[index];
  if (column.type() == v1::COLUMN_TYPE_ARRAY) return TakeArrayItems(cells);

  const bool is_text = column.type() == v1::COLUMN_TYPE_TEXT;
  Items items;
  const std::vector<std::string>& values = cells.values;
  ColumnBuilder label_codes;
  ColumnBuilder cell_codes;
  std::vector<int32_t> new_codes;
  std::vector<std::vector<int32_t>> labels_of_value(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    std::vector<int32_t>& codes = labels_of_value[i];
    if (IsMissing(values[i], column) || IsReservedCell(values[i])) {
      new_codes.push_back(cell_codes.CodeOf(values[i]));
    } else if (is_text) {
      for (const auto& word : SplitWords(values[i])) codes.push_back(label_codes.CodeOf(word));
      codes.push_back(label_codes.CodeOf(kEndOfText));
      new_codes.push_back(cell_codes.CodeOf(kSomeText));
    } else {
      for (const auto& tag : SplitTags(values[i], column.tag_format())) {
        codes.push_back(label_codes.CodeOf(tag));
      }
      new_codes.push_back(cell_codes.CodeOf(absl::StrCat(codes.size())));
    }
  }
  cells.values = cell_codes.Finish().values;
  TextColumn& labels = items.table.columns.emplace_back(label_codes.Finish());
  labels.name = cells.name;
  for (int32_t row = 0; int32_t& code : cells.codes) {
    labels.codes.insert(labels.codes.end(), labels_of_value[code].begin(),
                        labels_of_value[code].end());
    items.edges.push_back(std::ssize(labels.codes));
    items.table.owners.resize(labels.codes.size(), table.owners.empty() ? row : table.owners[row]);
    code = new_codes[code];
    ++row;
  }
  return items;
}

void AppendJoined(const TextCells& items, const v1::Column& column, std::string& out) {
  if (column.type() == v1::COLUMN_TYPE_TEXT) {
    out += absl::StripPrefix(items.text, " ");
    return;
  }
  const v1::TagFormat& format = column.tag_format();
  out += format.opening();
  for (int64_t i = 0; i < items.size(); ++i) {
    absl::StrAppend(&out, i == 0 ? "" : format.separator(), format.quote(), items[i],
                    format.quote());
  }
  out += format.closing();
}

}  // namespace tabgen
