// Reads an uploaded file into a Table.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// The largest table that is read. They keep one file from taking all of a worker's memory.
struct ReadLimits {
  // Size of the text, after decompression.
  int64_t bytes = int64_t{2} << 30;
  int64_t rows = 50'000'000;
  int64_t columns = 2'000;
  int64_t cell_bytes = 1 << 20;
};

// Reads a whole file. `file_name` picks the format and appears in errors. Input that cannot be
// read, or that has no rows, is INVALID_ARGUMENT with the line and the remedy.
absl::StatusOr<Table> ReadTable(std::string contents, std::string_view file_name,
                                const v1::ReadOptions& options, const ReadLimits& limits = {});

}  // namespace tabgen
