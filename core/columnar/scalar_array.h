// Turns cells into an Arrow array of scalars.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "arrow/result.h"
#include "arrow/type_fwd.h"

#include "core/nested/record_tree.h"

namespace tabgen {

// Where one of an array's values is found. Without a node there is no value.
struct ValueSource {
  RecordNode::Holds holds() const { return node ? node->At(row) : RecordNode::Holds::kNull; }

  const RecordNode* node = nullptr;
  int32_t row = 0;
};

// Where the field allows no null, a lacking value is zero or empty.
arrow::Result<std::shared_ptr<arrow::ArrayData>> BuildScalarArray(
    const std::shared_ptr<arrow::DataType>& type, bool nullable,
    std::span<const ValueSource> sources);

// The bitmap of `flags`, which has a byte for each value. Null if all are valid.
arrow::Result<std::shared_ptr<arrow::Buffer>> ValidityBitmap(std::string_view flags);

}  // namespace tabgen
