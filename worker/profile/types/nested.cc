// Arrays and objects, which only a file's own structure makes.
#include "worker/profile/types/readers.h"

namespace tabgen {

Readings ReadNested(const Inquiry& inquiry) {
  if (inquiry.column.items != nullptr) return Readings::Only(v1::COLUMN_TYPE_ARRAY);
  const v1::ColumnType declared = inquiry.column.declared_type;
  const bool is_nested = declared == v1::COLUMN_TYPE_ARRAY || declared == v1::COLUMN_TYPE_OBJECT;
  return is_nested ? Readings::Only(declared) : Readings();
}

}  // namespace tabgen
