// A real table whose missing cells a model is to fill.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/spec.pb.h"
#include "worker/codec/value_finder.h"
#include "worker/sample/chunk_stream.h"
#include "worker/sample/generator.h"
#include "worker/sample/imputer.h"

namespace tabgen {

// Columns are matched by name. Those that the model does not have pass through, and so do arrays
// and objects. Thread-safe.
class GappedTable {
 public:
  // `generator` must outlive the result. `layout` is the table's own.
  static absl::StatusOr<GappedTable> Match(const Generator& generator, Table table,
                                           v1::TableLayout layout);

  int64_t row_count() const { return table_.row_count(); }

  // The table's rows from `begin` on, with nothing changed but the missing cells.
  absl::Status Stream(const v1::ImputeSpec& spec, int64_t begin, const ChunkSink& sink) const;

 private:
  // What one distinct text of a column says.
  struct Reading {
    bool is_gap = false;
    // Unset for a gap, and for a value that the model does not know.
    std::optional<ValueSet> values;
  };

  struct Matched {
    int32_t own = 0;
    int32_t in_model = 0;
    // For each of the column's values.
    std::vector<Reading> readings;
  };

  GappedTable(const Generator& generator, Table table, v1::TableLayout layout)
      : generator_(&generator), table_(std::move(table)), layout_(std::move(layout)) {}

  const Reading& ReadingOf(const Matched& column, int64_t row) const {
    return column.readings[table_.columns[column.own].codes[row]];
  }

  // Nothing if the row is whole.
  std::optional<Gap> GapOf(int64_t row) const;
  // A record for each row of `block`, with no cells where there is nothing to fill.
  absl::StatusOr<std::vector<Record>> FillBlock(RowRange block, bool draw,
                                                RecordSampler& sampler) const;
  // Nothing if the record leaves the cell missing.
  std::optional<std::string> TextOf(const Record& record, const Matched& column, uint64_t seed,
                                    int64_t row) const;
  absl::StatusOr<std::string> MakeChunk(const v1::ImputeSpec& spec, RowRange rows,
                                        RecordSampler& sampler) const;

  const Generator* generator_;
  Table table_;
  v1::TableLayout layout_;
  std::vector<Matched> matched_;
};

}  // namespace tabgen
