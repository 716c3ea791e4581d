#include "core/json/writer.h"

#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"

#include "core/cell_format.h"
#include "core/float_text.h"
#include "core/json/tokens.h"

namespace tabgen {
namespace {

using Holds = RecordNode::Holds;

// Returns false if the cell is missing, or is not of its column's type.
bool AppendDelimitedCell(std::string_view cell, const RecordNode& node, std::string& out) {
  const v1::Column& column = *node.column;
  if (IsMissing(cell, column)) return false;
  if (node.type == ValueType::kInteger) {
    const std::optional<int64_t> value = ParseInteger(cell, column);
    if (value) absl::StrAppend(&out, *value);
    return value.has_value();
  }
  if (node.type == ValueType::kDecimal) {
    // `1.50` keeps its zero.
    if (!column.number_format().decimal_comma() && IsJsonNumber(cell)) {
      out.append(cell);
      return true;
    }
    const std::optional<double> value = ParseNumber(cell, column);
    if (value) out.append(FloatText(*value));
    return value.has_value();
  }
  if (node.type == ValueType::kBoolean) {
    const std::optional<bool> value = ParseBoolean(cell);
    if (value) out.append(*value ? "true" : "false");
    return value.has_value();
  }
  AppendJsonString(cell, out);
  return true;
}

// Returns false if JSON has nothing for the cell but null.
bool AppendScalar(const RecordNode& node, int32_t row, std::string& out) {
  const std::string_view cell = (*node.scalars)[row];
  const v1::StoredType stored = node.column->storage().type();
  switch (stored) {
    case v1::STORED_TYPE_UNSPECIFIED:
      return AppendDelimitedCell(cell, node, out);
    case v1::STORED_TYPE_NUMBER:
    case v1::STORED_TYPE_BOOLEAN:
    case v1::STORED_TYPE_MIXED:
      if (IsNonFinite(cell)) return false;
      if (IsJsonLiteral(cell)) {
        out.append(cell);
        return true;
      }
      if (stored == v1::STORED_TYPE_MIXED) {
        AppendJsonString(StringOfMixedCell(cell), out);
        return true;
      }
      // An invented code may begin with a zero.
      if (const std::optional<int64_t> value = ParseInteger(cell, {})) {
        absl::StrAppend(&out, *value);
        return true;
      }
      return false;
    default:
      AppendJsonString(cell, out);
      return true;
  }
}

void AppendValue(const RecordNode& node, int32_t row, Holds holds, std::string& out);

// Every member is followed by a comma, and the last of these gives way to the bracket.
void Close(char bracket, std::string& out) {
  if (out.back() == ',') out.pop_back();
  out.push_back(bracket);
}

void AppendMembers(const RecordNode& node, int32_t row, std::string& out) {
  out.push_back(node.is_tuple ? '[' : '{');
  for (const RecordNode& member : node.members) {
    const Holds holds = member.At(row);
    if (!node.is_tuple) {
      if (holds == Holds::kAbsent) continue;
      AppendJsonString(member.key, out);
      out.push_back(':');
    }
    AppendValue(member, row, holds, out);
    out.push_back(',');
  }
  Close(node.is_tuple ? ']' : '}', out);
}

void AppendItems(const RecordNode& node, int32_t row, std::string& out) {
  std::vector<int32_t> items;
  node.ItemRows(row, items);
  std::string scratch;
  out.push_back(node.is_map ? '{' : '[');
  for (const int32_t item : items) {
    const RecordNode* value = node.item.get();
    if (node.is_map) {
      AppendJsonString(PlainText(*node.item->Member("key"), item, scratch), out);
      out.push_back(':');
      value = node.item->Member("value");
    }
    if (value == nullptr) {
      out.append("null");
    } else {
      AppendValue(*value, item, value->At(item), out);
    }
    out.push_back(',');
  }
  Close(node.is_map ? '}' : ']', out);
}

void AppendValue(const RecordNode& node, int32_t row, Holds holds, std::string& out) {
  if (holds == Holds::kMembers) {
    AppendMembers(node, row, out);
  } else if (holds == Holds::kItems) {
    AppendItems(node, row, out);
  } else if (holds != Holds::kScalar || !AppendScalar(node, row, out)) {
    out.append("null");
  }
}

}  // namespace

std::string EncodeJsonLines(const TextRows& rows) {
  const RecordNode root = BuildRecordTree(rows);
  std::string out;
  for (int32_t row = rows.begin; row < rows.end; ++row) {
    AppendMembers(root, row, out);
    out.push_back('\n');
  }
  return out;
}

std::string_view PlainText(const RecordNode& node, int32_t row, std::string& scratch) {
  const Holds holds = node.At(row);
  if (holds == Holds::kScalar) {
    const std::string_view cell = (*node.scalars)[row];
    return node.column->storage().type() == v1::STORED_TYPE_MIXED ? StringOfMixedCell(cell) : cell;
  }
  scratch.clear();
  AppendValue(node, row, holds, scratch);
  return scratch;
}

}  // namespace tabgen
