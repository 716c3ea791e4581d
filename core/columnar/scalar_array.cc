#include "core/columnar/scalar_array.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "arrow/array/array_base.h"
#include "arrow/array/util.h"
#include "arrow/buffer.h"
#include "arrow/compute/cast.h"
#include "arrow/type.h"
#include "arrow/type_traits.h"
#include "arrow/util/bitmap_builders.h"

#include "core/cell_format.h"
#include "core/column_builder.h"
#include "core/columnar/scalars.h"
#include "core/json/writer.h"
#include "core/quoted.h"
#include "core/time_pattern.h"

namespace tabgen {
namespace {

using ArrayDataPtr = std::shared_ptr<arrow::ArrayData>;
using TypePtr = std::shared_ptr<arrow::DataType>;

template <typename T>
bool AppendIfAny(const std::optional<T>& value, std::string& out) {
  if (value) AppendBytesOf(*value, out);
  return value.has_value();
}

// Reads a cell in its column's own format. Returns false if it is missing or stray.
bool AppendByLayout(std::string_view cell, const RecordNode& node, std::string& out) {
  const v1::Column& column = *node.column;
  switch (node.type) {
    case ValueType::kInteger:
      return AppendIfAny(ParseInteger(cell, column), out);
    case ValueType::kDecimal:
      return AppendIfAny(ParseNumber(cell, column), out);
    case ValueType::kBoolean:
      return AppendIfAny(ParseBoolean(cell), out);
    case ValueType::kDate: {
      const std::optional<int64_t> micros = ParseMicroseconds(cell, column);
      if (micros) AppendBytesOf(static_cast<int32_t>(FloorDivide(*micros, kMicrosPerDay)), out);
      return micros.has_value();
    }
    case ValueType::kTimeOfDay:
    case ValueType::kTimestamp:
      return AppendIfAny(ParseMicroseconds(cell, column), out);
    default:
      if (IsMissing(cell, column)) return false;
      out.append(cell);
      return true;
  }
}

// Each value's bytes, and a byte for each that says whether it is there.
struct Values {
  TextCells bytes;
  std::string valid;
};

arrow::Result<std::shared_ptr<arrow::Buffer>> PackBits(std::string_view flags) {
  return arrow::internal::BytesToBits(
      {reinterpret_cast<const uint8_t*>(flags.data()), flags.size()});
}

// Negative if the values differ in size.
int ValueWidth(const arrow::DataType& type) {
  return type.id() == arrow::Type::BOOL ? 1 : type.byte_width();
}

arrow::Status DoesNotFitError(std::string_view cell, const v1::Column& column,
                              const arrow::DataType& type) {
  return arrow::Status::Invalid("the value ", Quoted(cell), " of column ", Quoted(column.name()),
                                " does not fit the input's type ", type.ToString(),
                                "; ask for fewer rows, or for CSV or JSON Lines");
}

arrow::Result<Values> Gather(const arrow::DataType& type, bool nullable,
                             std::span<const ValueSource> sources) {
  const int width = ValueWidth(type);
  Values values;
  std::string& out = values.bytes.text;
  std::string scratch;
  for (const ValueSource& source : sources) {
    const RecordNode::Holds holds = source.holds();
    bool valid = holds >= RecordNode::Holds::kScalar;
    if (holds == RecordNode::Holds::kScalar) {
      const RecordNode& node = *source.node;
      const std::string_view cell = PlainText(node, source.row, scratch);
      const v1::StoredType stored = node.column->storage().type();
      if (stored == v1::STORED_TYPE_UNSPECIFIED ||
          (stored == v1::STORED_TYPE_STRING && arrow::is_temporal(type.id()))) {
        valid = AppendByLayout(cell, node, out);
      } else if (!AppendValueBytes(type, stored, cell, out)) {
        return DoesNotFitError(cell, *node.column, type);
      }
    } else if (valid) {
      out.append(PlainText(*source.node, source.row, scratch));
    }
    if (!valid && width > 0) out.append(width, '\0');
    values.bytes.EndCell();
    values.valid.push_back(static_cast<char>(valid || !nullable));
  }
  return values;
}

arrow::Result<ArrayDataPtr> CastTo(const TypePtr& type, ArrayDataPtr array) {
  if (array->type->Equals(*type)) return array;
  ARROW_ASSIGN_OR_RAISE(const arrow::Datum cast, arrow::compute::Cast(array, type));
  return cast.array();
}

arrow::Result<ArrayDataPtr> Assemble(const TypePtr& type, Values values) {
  const int64_t length = values.bytes.size();
  ARROW_ASSIGN_OR_RAISE(const auto validity, ValidityBitmap(values.valid));
  if (type->id() == arrow::Type::BOOL) {
    ARROW_ASSIGN_OR_RAISE(const auto bits, PackBits(values.bytes.text));
    return arrow::ArrayData::Make(type, length, {validity, bits});
  }
  const auto bytes = arrow::Buffer::FromString(std::move(values.bytes.text));
  if (ValueWidth(*type) >= 0) return arrow::ArrayData::Make(type, length, {validity, bytes});
  const auto offsets = arrow::Buffer::FromVector(std::move(values.bytes.offsets));
  const bool is_text = StoredTypeOf(*type) == v1::STORED_TYPE_STRING;
  return CastTo(type, arrow::ArrayData::Make(is_text ? arrow::utf8() : arrow::binary(), length,
                                             {validity, offsets, bytes}));
}

arrow::Result<ArrayDataPtr> BuildDictionaryArray(const TypePtr& type, bool nullable,
                                                 std::span<const ValueSource> sources) {
  const auto& dictionary_type = static_cast<const arrow::DictionaryType&>(*type);
  const TypePtr& value_type = dictionary_type.value_type();
  ColumnBuilder labels;
  const auto described = std::ranges::find_if(
      sources, [](const ValueSource& source) { return source.node && source.node->column; });
  if (described != sources.end()) {
    const v1::ColumnStorage& storage = described->node->column->storage();
    for (const std::string& level : storage.levels()) {
      std::string bytes;
      if (AppendValueBytes(*value_type, storage.type(), level, bytes)) labels.CodeOf(bytes);
    }
  }
  ARROW_ASSIGN_OR_RAISE(Values values, Gather(*value_type, nullable, sources));
  Values indices = {.valid = std::move(values.valid)};
  for (int64_t i = 0; i < values.bytes.size(); ++i) {
    AppendBytesOf(indices.valid[i] ? labels.CodeOf(values.bytes[i]) : 0, indices.bytes.text);
    indices.bytes.EndCell();
  }
  Values distinct;
  for (const std::string& label : labels.Finish().values) distinct.bytes.Add(label);
  distinct.valid.assign(distinct.bytes.size(), 1);

  ARROW_ASSIGN_OR_RAISE(ArrayDataPtr wide, Assemble(arrow::int32(), std::move(indices)));
  arrow::Result<ArrayDataPtr> array = CastTo(dictionary_type.index_type(), std::move(wide));
  if (!array.ok()) {
    return DoesNotFitError(distinct.bytes[distinct.bytes.size() - 1], *described->node->column,
                           *type);
  }
  (*array)->type = type;
  ARROW_ASSIGN_OR_RAISE((*array)->dictionary, Assemble(value_type, std::move(distinct)));
  return array;
}

}  // namespace

arrow::Result<ArrayDataPtr> BuildScalarArray(const TypePtr& type, bool nullable,
                                             std::span<const ValueSource> sources) {
  const bool is_dictionary = type->id() == arrow::Type::DICTIONARY;
  const TypePtr& value_type =
      is_dictionary ? static_cast<const arrow::DictionaryType&>(*type).value_type() : type;
  if (value_type->id() == arrow::Type::NA) {
    ARROW_ASSIGN_OR_RAISE(const auto nulls, arrow::MakeArrayOfNull(type, std::ssize(sources)));
    return nulls->data();
  }
  if (is_dictionary) return BuildDictionaryArray(type, nullable, sources);
  ARROW_ASSIGN_OR_RAISE(Values values, Gather(*type, nullable, sources));
  return Assemble(type, std::move(values));
}

arrow::Result<std::shared_ptr<arrow::Buffer>> ValidityBitmap(std::string_view flags) {
  if (flags.find('\0') == std::string_view::npos) return nullptr;
  return PackBits(flags);
}

}  // namespace tabgen
