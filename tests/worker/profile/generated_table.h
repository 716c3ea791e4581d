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

// The columns are named by `header`, or by number if it is empty.
inline Table GenerateTable(const std::string& header, int rows,
                           const std::function<std::vector<int>(int row)>& make_row) {
  std::string text = header;
  for (int row = 0; row < rows; ++row)
    absl::StrAppend(&text, "\n", absl::StrJoin(make_row(row), ","));
  v1::ReadOptions options;
  options.set_no_header(header.empty());
  return ReadTable(text, "", options).value();
}

}  // namespace tabgen
