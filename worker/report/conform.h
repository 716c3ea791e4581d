// Rewrites a table from any tool as the real table would have been written.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/spec.pb.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen::report {

// Returns `other` with the real table's columns, in their order and spelling. It is
// INVALID_ARGUMENT, naming `name`, if `other` lacks a column, has one more that `spec` does not
// drop, or has mostly text where the real table has numbers or dates.
absl::StatusOr<Table> Conform(const Table& other, std::string_view name, const Table& real,
                              const v1::TableLayout& layout, const v1::TableSpec& spec);

}  // namespace tabgen::report
