// Works out how a table's rows map to symbols.
#pragma once

#include <cstdint>
#include <vector>

#include "core/table.h"
#include "tabgen/v1/manifest.pb.h"
#include "tabgen/v1/profile.pb.h"

namespace tabgen {

struct FittedCoding {
  v1::RowCoding coding;
  // For each column, the piece that each row's cell falls in.
  std::vector<std::vector<int32_t>> pieces;
};

// `profile` is the table's. At least one column is predicted.
FittedCoding FitCoding(const Table& table, const v1::Profile& profile);

}  // namespace tabgen
