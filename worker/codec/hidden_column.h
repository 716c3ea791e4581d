// Columns of labels that the model generates, but that are not part of the rows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "worker/codec/fit_coding.h"

namespace tabgen {

struct HiddenColumn {
  std::string name;
  std::vector<std::string> labels;
  // For each row, an index into `labels`.
  std::vector<int32_t> pieces;
};

// Puts it just before the column `next` in the order, and returns its index.
int32_t AddHiddenColumn(HiddenColumn hidden, int32_t next, FittedCoding& fitted);

}  // namespace tabgen
