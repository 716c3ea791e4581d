// Reads delimited text: CSV, TSV and their kin.
#pragma once

#include <string>

#include "absl/status/statusor.h"

#include "core/read_limits.h"
#include "core/table.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// `text` is as DecodeText gives it.
absl::StatusOr<Table> ReadCsv(std::string text, const v1::ReadOptions& options,
                              const ReadLimits& limits);

}  // namespace tabgen
