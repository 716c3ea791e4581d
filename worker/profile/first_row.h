// Catches a line of units, or a header, that was read as a row.
#pragma once

#include "absl/status/status.h"

#include "core/table.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// INVALID_ARGUMENT if the first row has no number in any numeric column, and in several of them a
// text that no other row has, or in one such a text and nothing else. Those would pass as stray
// cells, and turn up in the output.
absl::Status CheckFirstRowIsData(const Table& table, const v1::TableLayout& layout);

}  // namespace tabgen
