// Rows of cell texts, as the writers of each format take them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tabgen/v1/table.pb.h"

namespace tabgen {

// A view of `count` rows. The layout and the buffers must outlive it.
struct TextRows {
  // One column's cells, laid out as Arrow lays them out.
  struct Cells {
    std::string_view operator[](int64_t row) const {
      return {text + offsets[row], text + offsets[row + 1]};
    }

    const char* text;
    const int32_t* offsets;
  };

  const v1::TableLayout* layout;
  // One for each of the layout's columns.
  std::vector<Cells> columns;
  int64_t count;
};

}  // namespace tabgen
