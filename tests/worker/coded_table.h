// A table in a test, taken from CSV text to its coding.
#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <string>

#include "core/table_reader.h"
#include "worker/codec/fit_coding.h"
#include "worker/profile/prepare.h"

namespace tabgen {

// Gives a random whole number below its argument.
using Below = std::function<int(int)>;

// `header`, and `rows` lines from `line`. Always the same.
inline std::string RandomCsv(const std::string& header, int64_t rows,
                             const std::function<std::string(const Below&)>& line) {
  std::mt19937 random(rows);
  const Below below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::string csv = header + "\n";
  for (int64_t i = 0; i < rows; ++i) csv += line(below) + "\n";
  return csv;
}

inline FittedCoding CodeTable(const std::string& csv, const v1::TableSpec& spec = {},
                              std::string_view file_name = "table.csv") {
  return FitCoding(PrepareTable(ReadTable(csv, file_name, {}).value(), spec, ProfileEffort::kQuick,
                                absl::OkStatus)
                       .value());
}

}  // namespace tabgen
