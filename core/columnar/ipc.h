// Arrow IPC streams in memory.
#pragma once

#include <memory>
#include <string>

#include "arrow/buffer.h"
#include "arrow/ipc/options.h"
#include "arrow/result.h"
#include "arrow/type_fwd.h"

namespace tabgen {

struct IpcStream {
  std::shared_ptr<arrow::Schema> schema;
  arrow::RecordBatchVector batches;
};

// For one thread, and for bytes of any alignment.
arrow::ipc::IpcReadOptions IpcReading(arrow::MemoryPool* pool = arrow::default_memory_pool());

// The batches may point into `bytes`. They are not validated.
arrow::Result<IpcStream> ReadIpcStream(std::shared_ptr<arrow::Buffer> bytes);

arrow::Result<std::string> WriteIpcStream(const IpcStream& stream);

}  // namespace tabgen
