// The stored form of sampled rows: an Arrow IPC stream with the table's layout in its metadata, and
// a batch of cell texts for each column. The columns of an array's items follow the array's own. A
// worker writes it, and the server converts it to whichever format a reader asks for.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "core/table.h"
#include "core/text_cells.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// `columns` has an entry for each of the layout's columns, all with the same number of cells. An
// array has as many items as its cells add up to.
absl::StatusOr<std::string> WriteRowChunk(const v1::TableLayout& layout,
                                          const std::vector<TextCells>& columns);

struct ConvertOptions {
  v1::RowFormat format = v1::ROW_FORMAT_ARROW_IPC;
  // Rows to leave out at the chunk's start.
  int64_t skip_rows = 0;
  // Most rows to encode after those, which bounds the size of the result.
  int64_t max_rows = std::numeric_limits<int64_t>::max();
  // Whether these rows open the file, so that a CSV header belongs before them.
  bool starts_file = false;
  // CSV keeps the layout's separator if it is among these or there are none, and else the first.
  std::string_view separators;
};

// Checks a chunk and encodes its rows for a reader. A damaged chunk is DATA_LOSS, and skipping more
// rows than it has is OUT_OF_RANGE.
absl::StatusOr<std::string> ConvertRowChunk(std::string_view chunk, const ConvertOptions& options);

// The rows of one or more chunks of the same layout, in order.
absl::StatusOr<Table> ReadRowChunks(std::span<const std::string> chunks);

}  // namespace tabgen
