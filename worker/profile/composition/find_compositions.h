// Finds the columns whose cells are built from other cells of their rows.
#pragma once

#include <vector>

#include "core/table.h"
#include "tabgen/v1/table.pb.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

// One column as the templates that its rows follow.
struct Composition {
  int column = 0;
  // The columns that it is built from, in the file's order.
  std::vector<int> sources;
  // Whether a cell is only the end of its one source's.
  bool is_excerpt = false;
  // Each row's CellTemplate, or an empty cell if it quotes nothing.
  TextColumn templates;
  // For each template: how many different cells follow it, each of them in another holder's row.
  std::vector<int32_t> holders;
};

// Looks at columns of texts that seldom repeat, or that are always invented. Dependencies keep all
// others in step. `table` has its real cells. Two compositions may be each other's reverse, and the
// better one then comes first.
std::vector<Composition> FindCompositions(const Table& table, const v1::TableLayout& layout,
                                          WorkMeter& meter);

}  // namespace tabgen
