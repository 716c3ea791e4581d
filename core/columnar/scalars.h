// Arrow's scalar values as canonical text, and back. A value is given as the bytes that an array
// holds it in, and a boolean as one byte.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arrow/type_fwd.h"

#include "tabgen/v1/storage.pb.h"

namespace tabgen {

// What the type's values are stored as, or nothing if they are no scalars that can be read.
std::optional<v1::StoredType> StoredTypeOf(const arrow::DataType& type);

// Replaces each of a column's distinct values by its text. Returns what the texts are stored as,
// which is STRING for bytes that all happen to be text.
v1::StoredType SpellValues(const arrow::DataType& type, std::vector<std::string>& values);

// Appends the value that `text` spells. Returns false if it spells none that the type can hold. A
// number with too many decimals is rounded.
bool AppendValueBytes(const arrow::DataType& type, v1::StoredType stored, std::string_view text,
                      std::string& out);

template <typename T>
void AppendBytesOf(T value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

}  // namespace tabgen
