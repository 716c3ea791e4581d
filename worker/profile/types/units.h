// Finds the unit or the currency that a column's numbers have.
#pragma once

#include <span>
#include <string_view>

#include "tabgen/v1/table.pb.h"

namespace tabgen {

// Gives `format` the unit that most of `cells` have, if any, and its singular.
void FindUnit(std::span<const std::string_view> cells, v1::NumberFormat& format);

}  // namespace tabgen
