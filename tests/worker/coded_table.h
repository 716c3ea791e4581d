// A table in a test, taken from CSV text to its coding.
#pragma once

#include <string>

#include "core/table_reader.h"
#include "tests/worker/generated_table.h"
#include "worker/codec/fit_coding.h"
#include "worker/profile/prepare.h"

namespace tabgen {

inline FittedCoding CodeTable(const std::string& csv, const v1::TableSpec& spec = {},
                              std::string_view file_name = "table.csv") {
  return FitCoding(PrepareTable(ReadTable(csv, file_name, {}).value(), spec, ProfileEffort::kQuick,
                                absl::OkStatus)
                       .value());
}

}  // namespace tabgen
