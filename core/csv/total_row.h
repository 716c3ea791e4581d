// Finds the row of totals that a spreadsheet has below its table.
#pragma once

#include "core/table.h"

namespace tabgen {

// Removes the last row if it has a label such as `Total`, which no other row has, and no other
// word.
void DropTotalRow(Table& table);

}  // namespace tabgen
