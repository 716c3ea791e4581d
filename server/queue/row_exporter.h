// Writes one job's rows to a file in a bucket.
#pragma once

#include <memory>
#include <optional>

#include "absl/status/statusor.h"

#include "core/file_encoder.h"
#include "core/object_store.h"
#include "server/access/tenant.h"
#include "server/catalog/storage.h"
#include "server/queue/row_reader.h"
#include "tabgen/v1/job_service.pb.h"

namespace tabgen {

// Unless it gets as far as `done`, it leaves no file.
class RowExporter {
 public:
  // Checks the destination, and writes nothing yet.
  static absl::StatusOr<RowExporter> Open(Storage& storage, const Tenant& tenant,
                                          const v1::ExportRowsRequest& request);

  // Writes the next rows, and says how far it has come, or nothing if they are not committed yet.
  absl::StatusOr<std::optional<v1::ExportRowsResponse>> Next();

  bool done() const { return reader_.done(); }

 private:
  RowExporter(RowReader reader, FileEncoder encoder, std::unique_ptr<ObjectStore::Writer> writer);

  RowReader reader_;
  FileEncoder encoder_;
  std::unique_ptr<ObjectStore::Writer> writer_;
};

}  // namespace tabgen
