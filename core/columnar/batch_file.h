// Writes Arrow batches as a Parquet or an Arrow IPC file.
#pragma once

#include <memory>

#include "arrow/io/type_fwd.h"
#include "arrow/result.h"
#include "arrow/type_fwd.h"

#include "core/file_kind.h"

namespace tabgen {

class BatchFile {
 public:
  virtual ~BatchFile() = default;

  // Each batch may have dictionaries of its own.
  virtual arrow::Status Write(const std::shared_ptr<arrow::RecordBatch>& batch) = 0;
  virtual arrow::Status Close() = 0;
};

arrow::Result<std::unique_ptr<BatchFile>> OpenBatchFile(
    const FileKind& kind, const std::shared_ptr<arrow::Schema>& schema,
    const std::shared_ptr<arrow::io::OutputStream>& sink);

}  // namespace tabgen
