// The objects that a lease lets a worker read and write. With a lease that is not current, every
// call is ABORTED and changes nothing.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "server/access/policy.h"
#include "server/catalog/objects.h"
#include "server/catalog/storage.h"
#include "tabgen/v1/worker_service.pb.h"

namespace tabgen {

// PERMISSION_DENIED if this kind of task has no such input, and NOT_FOUND if there is none yet.
absl::Status ReadInput(Storage& storage, const v1::ReadObjectRequest& request, ByteSink sink);

// An output on its way in. It replaces the earlier one only when it is committed.
class TaskOutput {
 public:
  // `header` is the stream's first message. PERMISSION_DENIED if the task has no such output.
  static absl::StatusOr<TaskOutput> Begin(Storage& storage, const v1::WriteObjectRequest& header);

  absl::Status Append(std::string_view bytes) { return draft_->Append(bytes); }

  // DATA_LOSS unless the size is what the header said.
  absl::Status Commit();

 private:
  TaskOutput() = default;

  sql::Database* database_ = nullptr;
  v1::Lease lease_;
  Slot slot_;
  int64_t size_ = 0;
  std::unique_ptr<Draft> draft_;
};

// Publishes a task's next rows. A repeat of an earlier commit changes nothing. Rows that would take
// the tenant past a quota fail the job.
absl::Status CommitRows(Storage& storage, const Policy& policy,
                        const v1::CommitRowsRequest& request);

}  // namespace tabgen
