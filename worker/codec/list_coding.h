// Works out what a column's lists keep to.
#pragma once

#include <cstdint>
#include <vector>

#include "tabgen/v1/manifest.pb.h"
#include "worker/profile/prepare.h"

namespace tabgen {

// Sets all of `coding` but its `items`, which must be set. `pieces` has those of the items' first
// column.
void FitList(const PreparedList& list, v1::ColumnType type, const std::vector<int32_t>& pieces,
             v1::ListCoding& coding);

}  // namespace tabgen
