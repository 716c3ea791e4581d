#include "core/value_type.h"

#include "core/time_format.h"

namespace tabgen {
namespace {

ValueType TypeOfTimes(const v1::Column& column) {
  // A time such as `1745` stays the number that it was, unless it has zeros to keep.
  if (const std::string_view pattern = column.time_format().patterns(0);
      HasDirective(pattern, "R")) {
    const bool is_text =
        pattern.starts_with("%R") || column.storage().type() == v1::STORED_TYPE_STRING;
    return is_text ? ValueType::kText : ValueType::kInteger;
  }
  switch (KindOf(column.time_format())) {
    case TimeKind::kDate:
      return ValueType::kDate;
    case TimeKind::kTimeOfDay:
      return column.time_format().offsets().empty() ? ValueType::kTimeOfDay : ValueType::kText;
    case TimeKind::kTimestamp:
      return ValueType::kTimestamp;
    case TimeKind::kEpoch:
      return column.storage().type() == v1::STORED_TYPE_STRING ? ValueType::kText
                                                               : ValueType::kInteger;
    default:
      return ValueType::kText;
  }
}

ValueType TypeOfDelimitedText(const v1::Column& column) {
  const v1::NumberFormat& format = column.number_format();
  if (format.has_unit() || format.padded_digits() > 1) return ValueType::kText;
  switch (column.type()) {
    case v1::COLUMN_TYPE_DATETIME:
      return TypeOfTimes(column);
    case v1::COLUMN_TYPE_IDENTIFIER:
      return column.has_number_format() ? ValueType::kInteger : ValueType::kText;
    case v1::COLUMN_TYPE_INTEGER:
      return ValueType::kInteger;
    case v1::COLUMN_TYPE_DECIMAL:
      return ValueType::kDecimal;
    case v1::COLUMN_TYPE_BOOLEAN:
      return ValueType::kBoolean;
    default:
      return ValueType::kText;
  }
}

}  // namespace

ValueType ValueTypeOf(const v1::Column& column) {
  switch (column.storage().type()) {
    case v1::STORED_TYPE_UNSPECIFIED:
      return TypeOfDelimitedText(column);
    case v1::STORED_TYPE_NUMBER:
      if (!column.storage().fractional()) return ValueType::kInteger;
      // Keys beyond 64 bits would lose digits in a double.
      return column.type() == v1::COLUMN_TYPE_IDENTIFIER ? ValueType::kText : ValueType::kDecimal;
    case v1::STORED_TYPE_BOOLEAN:
      return ValueType::kBoolean;
    case v1::STORED_TYPE_STRING:
      return column.type() == v1::COLUMN_TYPE_DATETIME ? TypeOfTimes(column) : ValueType::kText;
    default:
      return ValueType::kText;
  }
}

}  // namespace tabgen
