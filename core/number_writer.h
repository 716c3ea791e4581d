// Writes a number in a column's format.
#pragma once

#include <string>

#include "tabgen/v1/table.pb.h"

namespace tabgen {

// Appends the finite `number`, rounded to the format's decimals, with its sign and its unit.
void WriteNumber(double number, const v1::NumberFormat& format, std::string& out);

}  // namespace tabgen
