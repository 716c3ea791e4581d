// A sampled row, or an item of one of its lists, before it is written as text.
#pragma once

#include <vector>

#include "worker/codec/column_codec.h"

namespace tabgen {

struct Record {
  // For each of the codec's columns.
  std::vector<Cell> cells;
  // For each of the codec's lists: its items.
  std::vector<std::vector<Record>> lists;
};

}  // namespace tabgen
