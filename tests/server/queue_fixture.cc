#include "tests/server/queue_fixture.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

#include "core/row_chunk.h"
#include "core/task_kind.h"
#include "server/catalog/collection.h"
#include "server/catalog/upload.h"
#include "server/queue/jobs.h"
#include "server/queue/leases.h"
#include "server/queue/queue_depth.h"
#include "server/queue/task_objects.h"
#include "tests/services/s3_server.h"

namespace tabgen {

v1::CommitRowsRequest NumberedRows(const v1::Task& task, int64_t first, int64_t count,
                                   const std::string& column) {
  auto layout = FromText<v1::TableLayout>(
      "columns { type: COLUMN_TYPE_INTEGER } dialect { separator: ',' header: true }");
  layout.mutable_columns(0)->set_name(column);
  TextCells cells;
  for (int64_t row = first; row < first + count; ++row) {
    absl::StrAppend(&cells.text, row);
    cells.EndCell();
  }
  v1::CommitRowsRequest request;
  *request.mutable_lease() = task.lease();
  request.set_row_offset(first);
  request.set_row_count(count);
  request.set_chunk(Must(WriteRowChunk(layout, {cells})));
  return request;
}

std::string NumberedLines(int64_t first, int64_t count) {
  std::string lines;
  for (int64_t row = first; row < first + count; ++row) absl::StrAppend(&lines, row, "\n");
  return lines;
}

QueueTest::QueueTest() {
  // Each transaction sees a later time than the one before, as with a real clock.
  options_.clock = [this] {
    const absl::MutexLock lock(clock_mutex_);
    return now_ += absl::Microseconds(1);
  };
  Restart();
  dataset_ = AddDataset().name();
}

void QueueTest::Restart() {
  storage_.reset();
  storage_ = Must(OpenStorage(options_));
  reaper_.emplace(database(), LeaseTerms{.server = "s", .duration = kLease});
  EXPECT_OK(reaper_->Sweep());
}

std::vector<std::string> QueueTest::Pass(absl::Duration time) {
  std::vector<std::string> stalled;
  while (time > absl::ZeroDuration()) {
    const absl::Duration step = std::min(time, reaper_->interval());
    now_ += step;
    time -= step;
    for (const std::string& worker : Must(reaper_->Sweep())) stalled.push_back(worker);
  }
  return stalled;
}

v1::Dataset QueueTest::AddDataset(const std::string& tenant, std::string_view contents) {
  Upload upload = Must(Upload::Begin(*storage_, policy_.Find(tenant),
                                     FromText<v1::UploadHeader>("file_name: 't.csv'")));
  EXPECT_OK(upload.Append(contents));
  return Must(upload.Complete());
}

absl::StatusOr<v1::Job> QueueTest::Submit(std::string_view request, const std::string& tenant) {
  const std::string dataset = tenant == kTenant ? dataset_ : AddDataset(tenant).name();
  return CreateJob(*storage_, policy_.Find(tenant),
                   FromText<v1::CreateJobRequest>(absl::StrReplaceAll(request, {{"$0", dataset}})));
}

absl::StatusOr<v1::Job> QueueTest::Create(std::string_view spec, const std::string& request_id) {
  return Submit(absl::StrCat("spec { ", spec, " } request_id: '", request_id, "'"));
}

std::string QueueTest::AddTraining(std::string_view more_stages) {
  return Must(Create(absl::StrCat("train { dataset: '$0' model: 'models/m' }", more_stages)))
      .name();
}

std::string QueueTest::AddSample(int64_t rows) {
  if (!kModels.Get(database(), {kTenant, "models/m"}).ok()) {
    AddTraining();
    EXPECT_OK(Succeed(Claim("kinds: TASK_KIND_TRAIN")));
  }
  return Must(Create(absl::StrCat("sample { model: 'models/m' rows: ", rows, " }"))).name();
}

v1::Job QueueTest::Job(const std::string& name) {
  return Must(kJobs.Get(database(), {kTenant, name}));
}

std::optional<v1::Task> QueueTest::TryClaim(std::string_view request) {
  auto claim = FromText<v1::ClaimTaskRequest>(std::string(request));
  if (claim.worker_id().empty()) claim.set_worker_id("w");
  if (claim.kinds().empty()) claim.mutable_kinds()->Assign(kTaskKinds.begin(), kTaskKinds.end());
  return Must(leases().Claim(policy_, claim));
}

absl::Status QueueTest::Beat(const v1::Task& task, const std::string& fields) {
  auto request = FromText<v1::HeartbeatRequest>(fields);
  *request.mutable_lease() = task.lease();
  return leases().Heartbeat(request);
}

absl::Status QueueTest::Finish(const v1::Task& task, const std::string& outcome) {
  auto request = FromText<v1::FinishTaskRequest>(outcome);
  *request.mutable_lease() = task.lease();
  return leases().Finish(request);
}

absl::Status QueueTest::Write(const v1::Task& task, v1::ObjectRole role,
                              std::string_view contents) {
  v1::WriteObjectRequest header;
  *header.mutable_lease() = task.lease();
  header.set_role(role);
  header.set_size_bytes(std::ssize(contents));
  ASSIGN_OR_RETURN(TaskOutput output, TaskOutput::Begin(*storage_, header));
  RETURN_IF_ERROR(output.Append(contents));
  return output.Commit();
}

absl::StatusOr<std::string> QueueTest::Read(const v1::Task& task, v1::ObjectRole role,
                                            int64_t index) {
  v1::ReadObjectRequest request;
  *request.mutable_lease() = task.lease();
  request.set_role(role);
  request.set_index(index);
  std::string contents;
  RETURN_IF_ERROR(ReadInput(*storage_, request, AppendTo(contents)));
  return contents;
}

absl::Status QueueTest::Commit(const v1::Task& task, int64_t first, int64_t count) {
  return CommitRows(*storage_, policy_, NumberedRows(task, first, count));
}

absl::Status QueueTest::Succeed(const v1::Task& task) {
  if (task.has_sample()) {
    const int64_t first = task.sample().begin_row();
    RETURN_IF_ERROR(Commit(task, first, task.sample().end_row() - first));
  } else {
    RETURN_IF_ERROR(Write(task, v1::OBJECT_ROLE_REPORT, ""));
  }
  if (task.has_train()) {
    RETURN_IF_ERROR(Write(task, v1::OBJECT_ROLE_MANIFEST, "manifest"));
    RETURN_IF_ERROR(Write(task, v1::OBJECT_ROLE_WEIGHTS, "weights"));
  }
  return Finish(task, absl::StrCat("success { model { row_count: ", kTableRows,
                                   " shard_rows: ", kShardRows, " } }"));
}

std::vector<std::string> QueueTest::Depths() {
  std::vector<std::string> lines;
  for (const QueueDepth& depth : Must(MeasureQueue(database()))) {
    if (depth.queued + depth.running == 0) continue;
    lines.push_back(absl::StrCat(depth.kind, " ", depth.device, ": ", depth.queued, " queued, ",
                                 depth.running, " running"));
  }
  return lines;
}

int QueueTest::StoredFiles(std::string_view role) {
  EXPECT_OK(CollectGarbage(*storage_));
  const auto has_role = [&](const std::string& key) {
    return key.starts_with(absl::StrCat(kTenant, "/", role, "/"));
  };
  return static_cast<int>(std::ranges::count_if(ListFiles(options_.store), has_role));
}

}  // namespace tabgen
