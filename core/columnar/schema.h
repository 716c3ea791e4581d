// The Arrow schema that rows are written with.
#pragma once

#include <memory>
#include <string>

#include "arrow/result.h"
#include "arrow/type_fwd.h"

#include "core/nested/record_tree.h"
#include "tabgen/v1/storage.pb.h"

namespace tabgen {

// An input's schema, for TableStorage. Of its metadata only pandas' types are kept, since other
// writers put bounds and statistics of the real rows there.
arrow::Result<std::string> StoreSchema(const arrow::Schema& schema);

// The input's schema without the columns that were dropped, or else one that follows the layout.
// There, whatever has no one type is JSON text.
arrow::Result<std::shared_ptr<arrow::Schema>> OutputSchema(const v1::TableStorage& storage,
                                                           const RecordNode& root);

}  // namespace tabgen
