// Infers how a delimited file is written, from its first records.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"

#include "core/csv/records.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// The separator is the caller's, or the one in a spreadsheet's `sep=` line, or else the one that
// splits the most records alike.
absl::StatusOr<v1::CsvDialect> InferDialect(std::string_view text, const v1::ReadOptions& options);

// The table's first record, which is its header if it has one. A `sep=` line, blank rows and titles
// may stand above it.
absl::StatusOr<Record> FindFirstRecord(std::string_view text, const v1::CsvDialect& dialect);

// Changes the separator to the first of `allowed`, unless it is among them or there are none.
absl::Status ChooseSeparator(std::string_view allowed, v1::CsvDialect& dialect);

}  // namespace tabgen
