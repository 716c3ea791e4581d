// Keeps a spreadsheet from running a cell that sampling made up.
#pragma once

#include <string_view>

#include "core/table.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// Sets the `storage.formula_checksums` of the table's columns.
void NoteFormulas(Table& table);

// Whether a spreadsheet would take the cell for a formula that the input did not hold.
bool IsNewFormula(std::string_view cell, const v1::Column& column);

}  // namespace tabgen
