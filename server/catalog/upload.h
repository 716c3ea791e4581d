// Turns streams of bytes into datasets.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/crc/crc32c.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "server/catalog/objects.h"
#include "server/catalog/storage.h"
#include "tabgen/v1/dataset_service.pb.h"

namespace tabgen {

inline constexpr int64_t kMaxDatasetBytes = int64_t{4} << 30;

// One stream of an upload. The bytes are stored in parts, so a broken upload can go on from its
// last part, on any server. A newer stream with the same `request_id` takes over from an older one.
class Upload {
 public:
  static absl::StatusOr<Upload> Begin(Storage& storage, Tenant tenant, v1::UploadHeader header);

  // Set if an earlier stream completed this upload. There is then nothing more to do.
  const std::optional<v1::Dataset>& existing() const { return existing_; }

  absl::Status Append(std::string_view bytes);

  // Keeps the bytes so far for a later stream.
  absl::Status Save();

  // Checks the file against its header, and creates the dataset.
  absl::StatusOr<v1::Dataset> Complete();

 private:
  Upload(Storage& storage, Tenant tenant, v1::UploadHeader header);

  absl::Status Resume(sql::Transaction& txn);
  absl::Status Record(sql::Transaction& txn, absl::Time expire_time);
  // Forgets an upload that no later stream could mend, and returns `error`.
  absl::Status Reject(absl::Status error);

  Storage* storage_;
  Tenant tenant_;
  Ref dataset_;
  v1::UploadHeader header_;
  std::string writer_ = RandomId();
  std::optional<v1::Dataset> existing_;
  // Of the file so far, `part_` included.
  int64_t size_ = 0;
  absl::crc32c_t crc_{0};
  // Bytes still to come that an earlier stream has stored already.
  int64_t overlap_ = 0;
  std::unique_ptr<Draft> part_;
};

// Bytes stored so far, or 0 for an unknown upload.
absl::StatusOr<int64_t> UploadOffset(sql::Database& database, const std::string& tenant,
                                     const std::string& request_id);

// Discards a dataset's bytes and the record of their upload.
absl::Status ForgetUpload(sql::Transaction& txn, const Ref& dataset);

// Forgets the broken uploads that nobody has resumed for a day.
absl::Status ForgetAbandonedUploads(sql::Database& database);

}  // namespace tabgen
