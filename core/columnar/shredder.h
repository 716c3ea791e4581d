// Takes Arrow batches apart into places.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "arrow/result.h"
#include "arrow/type_fwd.h"

#include "core/column_builder.h"
#include "core/nested/place.h"
#include "core/read_limits.h"

namespace tabgen {

// An error about a file that is sound, whose message is complete. Arrow's readers make none such.
template <typename... Parts>
arrow::Status Refusal(Parts&&... parts) {
  return arrow::Status::Cancelled(std::forward<Parts>(parts)...);
}
inline bool IsRefusal(const arrow::Status& status) { return status.IsCancelled(); }

class Shredder {
 public:
  // Adds the schema's places below `records`, which must outlive the shredder.
  static arrow::Result<Shredder> Make(const arrow::Schema& schema, const ReadLimits& limits,
                                      Place& records);

  arrow::Status Add(const arrow::RecordBatch& batch);

 private:
  // A field's place, and those of its fields.
  struct Target {
    Place* place = nullptr;
    std::vector<Target> children;
    // The values of an ordered dictionary.
    std::shared_ptr<ColumnBuilder> levels;
  };
  using Rows = std::span<const int64_t>;

  explicit Shredder(const ReadLimits& limits) : limits_(limits) {}

  arrow::Status PlanMembers(const arrow::FieldVector& fields, const std::string& name, int depth,
                            Target& target);
  arrow::Status Plan(std::shared_ptr<arrow::DataType> type, const std::string& name, int depth,
                     Target& target);

  arrow::Status AddArray(const arrow::Array& array, Rows rows, const Target& target);
  arrow::Status AddStructs(const arrow::StructArray& array, Rows rows, const Target& target);
  template <typename Lists>
  arrow::Status AddLists(const Lists& array, Rows rows, const Target& target);
  arrow::Status AddLabels(const arrow::DictionaryArray& array, Rows rows, const Target& target);
  // A negative row is a null.
  arrow::Status AddScalars(const arrow::Array& array, Rows rows, Place& place);

  ReadLimits limits_;
  Target records_;
  int64_t columns_ = 0;
  int64_t cells_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace tabgen
