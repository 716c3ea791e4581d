#include "server/queue/row_exporter.h"

#include <utility>

#include "core/status_macros.h"
#include "server/access/allow_lists.h"

namespace tabgen {

RowExporter::RowExporter(RowReader reader, FileEncoder encoder,
                         std::unique_ptr<ObjectStore::Writer> writer)
    : reader_(std::move(reader)), encoder_(std::move(encoder)), writer_(std::move(writer)) {}

absl::StatusOr<RowExporter> RowExporter::Open(Storage& storage, const Tenant& tenant,
                                              const v1::ExportRowsRequest& request) {
  ASSIGN_OR_RETURN(const BucketFile file,
                   FindInBuckets(tenant.writable_buckets, request.destination(), storage.store));
  ASSIGN_OR_RETURN(FileEncoder encoder, FileEncoder::ForName(file.FileName()));
  ASSIGN_OR_RETURN(auto writer, file.store.Create(file.key));
  v1::StreamRowsRequest rows;
  rows.set_name(request.name());
  rows.set_format(encoder.row_format());
  rows.set_separators(encoder.separators());
  return RowExporter(RowReader(storage, tenant.name, rows), std::move(encoder), std::move(writer));
}

absl::StatusOr<std::optional<v1::ExportRowsResponse>> RowExporter::Next() {
  ASSIGN_OR_RETURN(const auto rows, reader_.Next());
  if (!rows.has_value() && !done()) return std::nullopt;
  ASSIGN_OR_RETURN(const std::string bytes,
                   rows.has_value() ? encoder_.Add(rows->data()) : encoder_.Finish());
  RETURN_IF_ERROR(writer_->Append(bytes));
  if (!rows.has_value()) {
    RETURN_IF_ERROR(writer_->Publish());
    return std::nullopt;
  }
  v1::ExportRowsResponse progress;
  progress.set_row_count(rows->row_offset() + rows->row_count());
  return progress;
}

}  // namespace tabgen
