// The order in which a row's columns are generated.
#pragma once

#include <span>
#include <vector>

#include "tabgen/v1/table.pb.h"
#include "worker/profile/fd/dependency.h"

namespace tabgen {

// PAFT's distillation and ordering, on the significant dependencies. A single column comes before
// what it determines, and several columns come after it. A cycle gives way at its weakest edge.
// Of the columns that are free to go next, the one with the fewest values does. Returns indices.
std::vector<int> OrderColumns(const v1::TableLayout& layout,
                              std::span<const WeighedDependency> dependencies);

// PAFT's Algorithms 1 and 2 as they stand, on all the dependencies: the strongly connected
// components of that graph in topological order. Wherever the paper says "arbitrary", the file's
// order decides.
std::vector<int> OrderColumnsAsPaft(int columns, std::span<const WeighedDependency> dependencies);

}  // namespace tabgen
