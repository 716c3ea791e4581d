#include "core/json_lines.h"

#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"

#include "core/cell_format.h"

namespace tabgen {
namespace {

template <typename T>
nlohmann::json OrNull(const std::optional<T>& value) {
  return value ? nlohmann::json(*value) : nlohmann::json();
}

nlohmann::json ToJson(std::string_view cell, const v1::Column& column) {
  switch (column.type()) {
    case v1::COLUMN_TYPE_INTEGER:
      return OrNull(ParseInteger(cell, column));
    case v1::COLUMN_TYPE_DECIMAL:
      return OrNull(ParseNumber(cell, column));
    case v1::COLUMN_TYPE_BOOLEAN:
      return OrNull(ParseBoolean(cell));
    default:
      return OrNull(ParseLabel(cell, column));
  }
}

}  // namespace

std::string EncodeJsonLines(const TextRows& rows) {
  // What stands before each column's value.
  std::vector<std::string> keys;
  for (const v1::Column& column : rows.layout->columns()) {
    keys.push_back(
        absl::StrCat(keys.empty() ? "{" : ",", nlohmann::json(column.name()).dump(), ":"));
  }
  std::string out;
  for (int64_t row = 0; row < rows.count; ++row) {
    for (int i = 0; i < std::ssize(keys); ++i) {
      absl::StrAppend(&out, keys[i], ToJson(rows.columns[i][row], rows.layout->columns(i)).dump());
    }
    out.append("}\n");
  }
  return out;
}

}  // namespace tabgen
