#include "server/catalog/upload.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/proto_time.h"

namespace tabgen {
namespace {

// The most that a crash of the server takes from an upload.
constexpr int64_t kPartBytes = 16 << 20;
constexpr absl::Duration kResumeWindow = absl::Hours(24);

absl::Status CheckSize(const v1::UploadHeader& header, int64_t size) {
  if (size <= 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", header.file_name(), "' is empty; give a file with at least one row"));
  }
  if (size > kMaxDatasetBytes) {
    return absl::InvalidArgumentError(absl::StrCat("'", header.file_name(), "' is over the ",
                                                   kMaxDatasetBytes >> 30,
                                                   " GiB limit; upload a sample of its rows"));
  }
  return absl::OkStatus();
}

absl::Status CheckHeader(const v1::UploadHeader& header) {
  if (header.file_name().empty()) {
    return absl::InvalidArgumentError(
        "an upload's first message needs a header with a file_name, such as table.csv");
  }
  RETURN_IF_ERROR(CheckKey("file_name", header.file_name()));
  RETURN_IF_ERROR(CheckKey("request_id", header.request_id()));
  return header.has_size_bytes() ? CheckSize(header, header.size_bytes()) : absl::OkStatus();
}

absl::Status CheckSameFile(const v1::UploadHeader& header, const v1::Dataset& dataset) {
  if (header.file_name() == dataset.file_name() &&
      (!header.has_size_bytes() || header.size_bytes() == dataset.size_bytes()) &&
      (!header.has_crc32c() || header.crc32c() == dataset.crc32c())) {
    return absl::OkStatus();
  }
  return absl::AlreadyExistsError(absl::StrCat("this request_id uploaded a different file as ",
                                               dataset.name(), "; use a new request_id"));
}

}  // namespace

Upload::Upload(Storage& storage, Tenant tenant, v1::UploadHeader header)
    : storage_(&storage),
      tenant_(std::move(tenant)),
      dataset_{.tenant = tenant_.name, .name = kDatasets.NewName()},
      header_(std::move(header)) {}

absl::StatusOr<Upload> Upload::Begin(Storage& storage, Tenant tenant, v1::UploadHeader header) {
  RETURN_IF_ERROR(CheckHeader(header));
  if (header.request_id().empty()) header.set_request_id(RandomId());
  Upload upload(storage, std::move(tenant), std::move(header));
  RETURN_IF_ERROR(
      storage.database->Write([&](sql::Transaction& txn) { return upload.Resume(txn); }));
  return upload;
}

absl::Status Upload::Resume(sql::Transaction& txn) {
  RETURN_IF_ERROR(LockTenant(txn, tenant_.name));
  ASSIGN_OR_RETURN(const auto rows,
                   txn.Query(txn.Locking("SELECT dataset, size_bytes, crc32c, expire_time"
                                         " FROM uploads WHERE tenant = $1 AND request_id = $2",
                                         sql::kWait),
                             {dataset_.tenant, header_.request_id()}));
  if (!rows.empty()) {
    const sql::Row& earlier = rows.front();
    const Ref dataset = {dataset_.tenant, earlier.Text(0)};
    if (earlier.Int(3) == 0) {
      ASSIGN_OR_RETURN(existing_, kDatasets.Get(txn, dataset));
      return CheckSameFile(header_, *existing_);
    }
    if (header_.offset() == 0) {
      RETURN_IF_ERROR(ForgetUpload(txn, dataset));
    } else {
      dataset_ = dataset;
      size_ = earlier.Int(1);
      crc_ = absl::crc32c_t{static_cast<uint32_t>(earlier.Int(2))};
    }
  }
  if (header_.offset() < 0 || header_.offset() > size_) {
    return absl::OutOfRangeError(
        absl::StrCat("the server holds ", size_, " bytes of this upload; resume it from there"));
  }
  RETURN_IF_ERROR(CheckRoomFor(txn, tenant_, header_.size_bytes() - size_));
  // A broken stream may have saved more since the caller asked for the offset.
  overlap_ = size_ - header_.offset();
  return txn.Execute(
      "INSERT INTO uploads VALUES ($1, $2, $3, $4, 0, 0, $5)"
      " ON CONFLICT (tenant, request_id) DO UPDATE SET writer = $4, expire_time = $5",
      {dataset_.tenant, header_.request_id(), dataset_.name, writer_,
       sql::Micros(txn.now() + kResumeWindow)});
}

absl::Status Upload::Append(std::string_view bytes) {
  const int64_t repeated = std::min(overlap_, std::ssize(bytes));
  overlap_ -= repeated;
  bytes.remove_prefix(repeated);
  if (bytes.empty()) return absl::OkStatus();

  size_ += std::ssize(bytes);
  if (absl::Status fits = CheckSize(header_, size_); !fits.ok()) return Reject(std::move(fits));
  if (header_.has_size_bytes() && size_ > header_.size_bytes()) {
    return Reject(absl::InvalidArgumentError(absl::StrCat(
        "the upload is longer than its size_bytes of ", header_.size_bytes(), "; send it again")));
  }
  crc_ = absl::ExtendCrc32c(crc_, bytes);
  if (part_ == nullptr) {
    ASSIGN_OR_RETURN(part_,
                     Draft::Begin(*storage_, dataset_.tenant, role::kDataset, IdOf(dataset_.name)));
  }
  RETURN_IF_ERROR(part_->Append(bytes));
  return part_->size() >= kPartBytes ? Save() : absl::OkStatus();
}

absl::Status Upload::Save() {
  if (part_ == nullptr) return absl::OkStatus();
  RETURN_IF_ERROR(part_->Seal());
  RETURN_IF_ERROR(storage_->database->Write([&](sql::Transaction& txn) {
    RETURN_IF_ERROR(LockTenant(txn, tenant_.name));
    RETURN_IF_ERROR(Record(txn, txn.now() + kResumeWindow));
    RETURN_IF_ERROR(CheckRoomFor(txn, tenant_, part_->size()));
    return part_->Attach(txn, dataset_, size_ - part_->size(), part_->size());
  }));
  part_ = nullptr;
  return absl::OkStatus();
}

absl::StatusOr<v1::Dataset> Upload::Complete() {
  RETURN_IF_ERROR(Save());
  if (size_ < header_.size_bytes()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the upload ended after ", size_, " of ", header_.size_bytes(),
                     " bytes; resume it from there with the same request_id"));
  }
  if (absl::Status fits = CheckSize(header_, size_); !fits.ok()) return Reject(std::move(fits));
  if (header_.has_crc32c() && header_.crc32c() != static_cast<uint32_t>(crc_)) {
    return Reject(absl::DataLossError(
        "the bytes that arrived do not match the upload's crc32c; send the file again"));
  }
  v1::Dataset dataset;
  dataset.set_name(dataset_.name);
  dataset.set_file_name(header_.file_name());
  *dataset.mutable_read_options() = header_.read_options();
  dataset.set_size_bytes(size_);
  dataset.set_crc32c(static_cast<uint32_t>(crc_));
  RETURN_IF_ERROR(storage_->database->Write([&](sql::Transaction& txn) {
    RETURN_IF_ERROR(Record(txn, absl::UnixEpoch()));
    *dataset.mutable_create_time() = ToProto(txn.now());
    return kDatasets.Insert(txn, dataset_.tenant, dataset);
  }));
  return dataset;
}

absl::Status Upload::Record(sql::Transaction& txn, absl::Time expire_time) {
  ASSIGN_OR_RETURN(const auto rows,
                   txn.Query("UPDATE uploads SET size_bytes = $1, crc32c = $2, expire_time = $3"
                             " WHERE tenant = $4 AND request_id = $5 AND writer = $6 RETURNING 1",
                             {size_, static_cast<uint32_t>(crc_), sql::Micros(expire_time),
                              dataset_.tenant, header_.request_id(), writer_}));
  if (rows.empty()) return absl::AbortedError("a newer stream has taken over this upload");
  return absl::OkStatus();
}

absl::Status Upload::Reject(absl::Status error) {
  RETURN_IF_ERROR(storage_->database->Write([&](sql::Transaction& txn) {
    RETURN_IF_ERROR(Record(txn, txn.now()));
    return ForgetUpload(txn, dataset_);
  }));
  return error;
}

absl::StatusOr<int64_t> UploadOffset(sql::Database& database, const std::string& tenant,
                                     const std::string& request_id) {
  RETURN_IF_ERROR(CheckKey("request_id", request_id));
  ASSIGN_OR_RETURN(const auto rows, database.Read([&](sql::Transaction& txn) {
    return txn.Query("SELECT size_bytes FROM uploads WHERE tenant = $1 AND request_id = $2",
                     {tenant, request_id});
  }));
  return rows.empty() ? 0 : rows.front().Int(0);
}

absl::Status ForgetUpload(sql::Transaction& txn, const Ref& dataset) {
  RETURN_IF_ERROR(DiscardAllObjects(txn, dataset));
  return txn.Execute("DELETE FROM uploads WHERE tenant = $1 AND dataset = $2",
                     {dataset.tenant, dataset.name});
}

absl::Status ForgetAbandonedUploads(sql::Database& database) {
  return database.Write([](sql::Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const auto rows,
                     txn.Query(txn.Locking("SELECT tenant, dataset FROM uploads"
                                           " WHERE expire_time BETWEEN 1 AND $1 LIMIT 100",
                                           sql::kSkip),
                               {sql::Micros(txn.now())}));
    for (const sql::Row& row : rows) RETURN_IF_ERROR(ForgetUpload(txn, {row.Text(0), row.Text(1)}));
    return absl::OkStatus();
  });
}

}  // namespace tabgen
