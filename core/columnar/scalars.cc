#include "core/columnar/scalars.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "absl/numeric/int128.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "arrow/type.h"
#include "arrow/type_traits.h"
#include "arrow/util/decimal.h"
#include "arrow/util/float16.h"

#include "core/columnar/temporal.h"
#include "core/float_text.h"
#include "core/reserved_cells.h"
#include "core/text_input.h"

namespace tabgen {
namespace {

using arrow::Type;

static_assert(std::endian::native == std::endian::little, "integers are cut and widened by bytes");

constexpr int kUuidBytes = 16;

// Reads a number of up to T's size.
template <typename T>
T Load(std::string_view bytes, bool is_signed = false) {
  std::array<char, sizeof(T)> wide;
  wide.fill(is_signed && static_cast<signed char>(bytes.back()) < 0 ? '\xFF' : '\0');
  std::ranges::copy(bytes, wide.begin());
  return std::bit_cast<T>(wide);
}

// Appends the low bytes of `value`, as many as the type has.
template <typename T>
void AppendNarrowed(const T& value, const arrow::DataType& type, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), type.byte_width());
}

std::string DecimalText(std::string_view bytes, int scale) {
  std::string text =
      arrow::Decimal256(Load<std::array<uint64_t, 4>>(bytes, true)).ToIntegerString();
  if (scale <= 0) return text == "0" ? text : text.append(-scale, '0');
  const int sign = text.front() == '-';
  text.insert(sign, std::max<int64_t>(0, scale + 1 + sign - std::ssize(text)), '0');
  return text.insert(text.size() - scale, ".");
}

std::string HexText(std::string_view bytes, const arrow::DataType& type) {
  std::string text = absl::BytesToHexString(bytes);
  if (type.byte_width() == kUuidBytes) {
    for (const int dash : {8, 13, 18, 23}) text.insert(dash, "-");
  }
  return text;
}

std::string ValueText(const arrow::DataType& type, std::string_view bytes) {
  if (type.id() == Type::BOOL) return bytes.front() != 0 ? "true" : "false";
  if (type.id() == Type::DOUBLE) return FloatText(Load<double>(bytes));
  if (type.id() == Type::FLOAT) return FloatText(Load<float>(bytes));
  if (type.id() == Type::HALF_FLOAT) {
    return FloatText(arrow::util::Float16::FromBits(Load<uint16_t>(bytes)).ToFloat());
  }
  if (arrow::is_decimal(type.id())) {
    return DecimalText(bytes, static_cast<const arrow::DecimalType&>(type).scale());
  }
  if (arrow::is_unsigned_integer(type.id())) return absl::StrCat(Load<uint64_t>(bytes));
  return absl::StrCat(Load<int64_t>(bytes, true));
}

bool AppendFloat(const arrow::DataType& type, std::string_view text, std::string& out) {
  double wide = 0;
  float narrow = 0;
  if (type.id() == Type::DOUBLE) {
    if (!absl::SimpleAtod(text, &wide)) return false;
    AppendBytesOf(wide, out);
  } else if (!absl::SimpleAtof(text, &narrow)) {
    return false;
  } else if (type.id() == Type::FLOAT) {
    AppendBytesOf(narrow, out);
  } else {
    AppendBytesOf(arrow::util::Float16::FromFloat(narrow).bits(), out);
  }
  return true;
}

bool AppendDecimal(const arrow::DecimalType& type, std::string_view text, std::string& out) {
  arrow::Decimal256 value;
  int32_t precision = 0;
  int32_t scale = 0;
  constexpr int kMostDigits = arrow::Decimal256::kMaxPrecision;
  if (!arrow::Decimal256::FromString(text, &value, &precision, &scale).ok()) return false;
  const int shift = type.scale() - scale;
  if (std::abs(shift) > kMostDigits || precision + shift > kMostDigits) return false;
  value = shift < 0 ? value.ReduceScaleBy(-shift) : value.IncreaseScaleBy(shift);
  if (!value.FitsInPrecision(type.precision())) return false;
  AppendNarrowed(value.little_endian_array(), type, out);
  return true;
}

bool AppendInteger(const arrow::DataType& type, std::string_view text, std::string& out) {
  absl::int128 value = 0;
  if (!absl::SimpleAtoi(text, &value)) {
    double inexact = 0;
    if (!absl::SimpleAtod(text, &inexact) || !(std::abs(inexact) < 1e20)) return false;
    value = absl::int128(std::round(inexact));
  }
  const absl::int128 span = absl::int128(1) << type.bit_width();
  const absl::int128 least = arrow::is_unsigned_integer(type.id()) ? 0 : -span / 2;
  if (value < least || value >= least + span) return false;
  AppendNarrowed(absl::Int128Low64(value), type, out);
  return true;
}

// Invented digits need not be hexadecimal, or come in pairs. Any of them make bytes.
void AppendHex(std::string_view text, std::string& out) {
  const std::string digits = absl::StrReplaceAll(text, {{"-", ""}});
  const auto worth = [](unsigned char c) { return (c + (c > '9' ? 9 : 0)) % 16; };
  for (size_t i = 0; i < digits.size(); i += 2) {
    out.push_back(static_cast<char>(16 * worth(digits[i]) + worth(digits[i + 1])));
  }
}

}  // namespace

std::optional<v1::StoredType> StoredTypeOf(const arrow::DataType& type) {
  const Type::type id = type.id();
  if (id == Type::NA) return v1::STORED_TYPE_UNSPECIFIED;
  if (id == Type::BOOL) return v1::STORED_TYPE_BOOLEAN;
  if (arrow::is_string(id) || id == Type::STRING_VIEW) return v1::STORED_TYPE_STRING;
  if (arrow::is_binary(id) || id == Type::BINARY_VIEW || id == Type::FIXED_SIZE_BINARY) {
    return v1::STORED_TYPE_BINARY;
  }
  if (arrow::is_numeric(id) || id == Type::DURATION) return v1::STORED_TYPE_NUMBER;
  if (arrow::is_decimal(id)) {
    const int scale = static_cast<const arrow::DecimalType&>(type).scale();
    constexpr int kMostScale = arrow::Decimal256::kMaxScale;
    if (scale >= -kMostScale && scale <= kMostScale) return v1::STORED_TYPE_NUMBER;
  }
  if (TemporalFormat::Of(type)) return v1::STORED_TYPE_TEMPORAL;
  return std::nullopt;
}

v1::StoredType SpellValues(const arrow::DataType& type, std::vector<std::string>& values) {
  const v1::StoredType stored = *StoredTypeOf(type);
  if (stored == v1::STORED_TYPE_BINARY) {
    const auto is_text = [](const std::string& bytes) {
      return IsText(bytes) && !IsReservedCell(bytes);
    };
    if (std::ranges::all_of(values, is_text)) return v1::STORED_TYPE_STRING;
    for (std::string& value : values) value = HexText(value, type);
  } else if (const std::optional<TemporalFormat> format = TemporalFormat::Of(type)) {
    int digits = 0;
    for (const std::string& value : values) {
      digits = std::max(digits, format->NeededDigits(Load<int64_t>(value, true)));
    }
    for (std::string& value : values) value = format->Text(Load<int64_t>(value, true), digits);
  } else if (stored != v1::STORED_TYPE_STRING) {
    for (std::string& value : values) value = ValueText(type, value);
  }
  return stored;
}

bool AppendValueBytes(const arrow::DataType& type, v1::StoredType stored, std::string_view text,
                      std::string& out) {
  if (type.id() == Type::BOOL) {
    out.push_back(static_cast<char>(text == "true"));
    return text == "true" || text == "false";
  }
  if (arrow::is_floating(type.id())) return AppendFloat(type, text, out);
  if (arrow::is_integer(type.id()) || type.id() == Type::DURATION) {
    return AppendInteger(type, text, out);
  }
  if (arrow::is_decimal(type.id())) {
    return AppendDecimal(static_cast<const arrow::DecimalType&>(type), text, out);
  }
  if (const std::optional<TemporalFormat> format = TemporalFormat::Of(type)) {
    const std::optional<int64_t> ticks = format->Parse(text);
    if (ticks) AppendNarrowed(*ticks, type, out);
    return ticks.has_value();
  }
  const size_t begin = out.size();
  if (stored == v1::STORED_TYPE_BINARY) {
    AppendHex(text, out);
  } else {
    out.append(text);
  }
  if (type.id() == Type::FIXED_SIZE_BINARY) out.resize(begin + type.byte_width(), ' ');
  return true;
}

}  // namespace tabgen
