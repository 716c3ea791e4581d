#include "core/columnar/ipc.h"

#include <utility>

#include "arrow/io/memory.h"
#include "arrow/ipc/reader.h"
#include "arrow/ipc/writer.h"
#include "arrow/util/byte_size.h"

namespace tabgen {

arrow::ipc::IpcReadOptions IpcReading(arrow::MemoryPool* pool) {
  return {.memory_pool = pool,
          .use_threads = false,
          .ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment};
}

arrow::Result<IpcStream> ReadIpcStream(std::shared_ptr<arrow::Buffer> bytes) {
  const auto source = std::make_shared<arrow::io::BufferReader>(std::move(bytes));
  ARROW_ASSIGN_OR_RAISE(const auto reader,
                        arrow::ipc::RecordBatchStreamReader::Open(source, IpcReading()));
  ARROW_ASSIGN_OR_RAISE(auto batches, reader->ToRecordBatches());
  return IpcStream{reader->schema(), std::move(batches)};
}

arrow::Result<std::string> WriteIpcStream(const IpcStream& stream) {
  int64_t size = 1 << 16;
  for (const auto& batch : stream.batches) size += arrow::util::TotalBufferSize(*batch);
  ARROW_ASSIGN_OR_RAISE(const auto sink, arrow::io::BufferOutputStream::Create(size));
  ARROW_ASSIGN_OR_RAISE(const auto writer, arrow::ipc::MakeStreamWriter(sink, stream.schema));
  for (const auto& batch : stream.batches) ARROW_RETURN_NOT_OK(writer->WriteRecordBatch(*batch));
  ARROW_RETURN_NOT_OK(writer->Close());
  ARROW_ASSIGN_OR_RAISE(const auto buffer, sink->Finish());
  return buffer->ToString();
}

}  // namespace tabgen
