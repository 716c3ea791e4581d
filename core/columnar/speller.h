// Finishes a column that was read as the bytes of Arrow's values.
#pragma once

#include "arrow/type_fwd.h"

#include "core/column_builder.h"
#include "core/table.h"

namespace tabgen {

// Turns the values into text, and sets the column's storage. `levels` holds an ordered dictionary's
// values, and is null for any other column.
void SpellColumn(const arrow::DataType& type, ColumnBuilder* levels, TextColumn& column);

}  // namespace tabgen
