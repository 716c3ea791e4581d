#include "core/nested/place_columns.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

#include "core/column_builder.h"
#include "core/json/tokens.h"

namespace tabgen {
namespace {

// Keeps the string "1" apart from the number.
void QuoteStrings(const RowForms& forms, TextColumn& column) {
  ColumnBuilder mixed;
  auto code = column.codes.begin();
  for (const Form form : forms) {
    if (!IsScalar(form)) continue;
    const std::string& text = column.values[*code++];
    mixed.Add(form == Form::kString ? MixedCellOfString(text) : text);
  }
  column = mixed.Finish();
}

v1::StoredType TypeOfJsonScalars(const RowForms& forms) {
  v1::StoredType type = v1::STORED_TYPE_UNSPECIFIED;
  for (const auto& [form, stored] : {std::pair(Form::kString, v1::STORED_TYPE_STRING),
                                     std::pair(Form::kNumber, v1::STORED_TYPE_NUMBER),
                                     std::pair(Form::kBoolean, v1::STORED_TYPE_BOOLEAN)}) {
    if (std::ranges::find(forms, form) == forms.end()) continue;
    type = type == v1::STORED_TYPE_UNSPECIFIED ? stored : v1::STORED_TYPE_MIXED;
  }
  return type;
}

void DescribeNumbers(TextColumn& column) {
  const auto is_whole = [](std::string_view text) {
    return text.find_first_not_of("-0123456789") == std::string_view::npos;
  };
  const auto fits = [](std::string_view text) {
    int64_t value = 0;
    return absl::SimpleAtoi(text, &value);
  };
  const bool fractional = !std::ranges::all_of(column.values, fits);
  column.storage.set_fractional(fractional);
  column.declared_type = !fractional || std::ranges::all_of(column.values, is_whole)
                             ? v1::COLUMN_TYPE_INTEGER
                             : v1::COLUMN_TYPE_DECIMAL;
}

}  // namespace

TextColumn TakeScalars(Place& place) {
  TextColumn column = place.scalars.Finish();
  if (place.spell) place.spell(column);
  return column;
}

void DescribeScalars(const RowForms& forms, TextColumn& scalars) {
  if (scalars.storage.type() == v1::STORED_TYPE_UNSPECIFIED) {
    const v1::StoredType type = TypeOfJsonScalars(forms);
    if (type == v1::STORED_TYPE_MIXED) QuoteStrings(forms, scalars);
    scalars.storage.set_type(type);
  }
  if (scalars.values.empty()) return;
  const v1::StoredType type = scalars.storage.type();
  if (type == v1::STORED_TYPE_NUMBER) DescribeNumbers(scalars);
  if (type == v1::STORED_TYPE_BOOLEAN) scalars.declared_type = v1::COLUMN_TYPE_BOOLEAN;
  if (type == v1::STORED_TYPE_TEMPORAL) scalars.declared_type = v1::COLUMN_TYPE_DATETIME;
}

TextColumn ObjectCells(const RowForms& forms) {
  TextColumn column = {.declared_type = v1::COLUMN_TYPE_OBJECT};
  column.storage.set_type(v1::STORED_TYPE_OBJECT);
  column.codes.resize(std::ranges::count(forms, Form::kObject));
  if (!column.codes.empty()) column.values.emplace_back(kObjectCell);
  return column;
}

TextColumn LengthCells(const Place& place, bool has_items) {
  ColumnBuilder lengths;
  for (const int32_t length : place.lengths) {
    lengths.Add(has_items ? absl::AlphaNum(length).Piece() : "[]");
  }
  TextColumn column = lengths.Finish();
  column.declared_type = has_items ? v1::COLUMN_TYPE_ARRAY : v1::COLUMN_TYPE_CATEGORY;
  column.storage.set_type(place.is_map ? v1::STORED_TYPE_MAP : v1::STORED_TYPE_ARRAY);
  return column;
}

void Spread(const RowForms& forms, Form least, Form most, bool shows_nulls, TextColumn& column) {
  if (column.codes.size() == forms.size()) return;
  // Indexed by the first three forms.
  constexpr std::array<std::string_view, 3> kCells = {kUnreachedCell, kAbsentCell, kNullCell};
  std::array<int32_t, 3> reserved = {-1, -1, -1};
  std::vector<int32_t> codes;
  codes.reserve(forms.size());
  auto own = column.codes.begin();
  for (Form form : forms) {
    if (form >= least && form <= most) {
      codes.push_back(*own++);
      continue;
    }
    if (form > Form::kNull || (form == Form::kNull && !shows_nulls)) form = Form::kAbsent;
    const auto kind = static_cast<size_t>(form);
    if (reserved[kind] < 0) {
      reserved[kind] = static_cast<int32_t>(column.values.size());
      column.values.emplace_back(kCells[kind]);
    }
    codes.push_back(reserved[kind]);
  }
  column.codes = std::move(codes);
}

}  // namespace tabgen
