// Works out how a table's rows map to symbols.
#pragma once

#include <cstdint>
#include <vector>

#include "tabgen/v1/manifest.pb.h"
#include "worker/profile/prepare.h"

namespace tabgen {

// A table's rows as pieces.
struct CodedRows {
  // For each column, the piece that each row's cell falls in.
  std::vector<std::vector<int32_t>> pieces;
  // For each of the table's lists, in generation order: its items.
  std::vector<CodedRows> lists;
  // For items: those of the owners' row i are from edge i up to edge i + 1. A text's last is its
  // end.
  std::vector<int64_t> edges;
};

struct FittedCoding : CodedRows {
  v1::RowCoding coding;
};

// At least one column is predicted.
FittedCoding FitCoding(const PreparedTable& prepared);

}  // namespace tabgen
