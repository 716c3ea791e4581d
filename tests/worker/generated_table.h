// Tables made row by row from a seed.
#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "core/table.h"
#include "core/table_reader.h"

namespace tabgen {

// Draws a number below its argument, the same on every platform.
class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  int operator()(int sides) { return static_cast<int>(random_() % sides); }

 private:
  std::mt19937 random_;
};

using Below = std::function<int(int)>;

// `header`, and `rows` lines from `line`, which is given dice. Always the same.
inline std::string RandomCsv(const std::string& header, int64_t rows,
                             const std::function<std::string(const Below&)>& line) {
  const Below below = Dice(static_cast<uint32_t>(rows));
  std::string csv = header + "\n";
  for (int64_t i = 0; i < rows; ++i) csv += line(below) + "\n";
  return csv;
}

// The columns are named by `header`, or by number if it is empty.
inline Table GenerateTable(const std::string& header, int rows,
                           const std::function<std::vector<int>(int row)>& make_row) {
  int row = 0;
  const std::string text =
      RandomCsv(header, rows, [&](const Below&) { return absl::StrJoin(make_row(row++), ","); });
  v1::ReadOptions options;
  options.set_no_header(header.empty());
  return ReadTable(text, "", options).value();
}

}  // namespace tabgen
