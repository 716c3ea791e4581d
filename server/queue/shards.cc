#include "server/queue/shards.h"

#include <algorithm>
#include <utility>

#include "server/catalog/proto_time.h"

namespace tabgen {
namespace {

void SetRange(const JobRecord& record, int64_t begin, int64_t size, TaskRecord& shard) {
  const int64_t rows_left = record.job.spec().sample().rows() - begin;
  shard.next_row = begin;
  shard.end_row = begin + std::min(size, rows_left);
  shard.follow_rows = rows_left > size ? size : 0;
}

}  // namespace

void PlanSample(JobRecord& record, const v1::ModelSummary& model, TaskRecord& task) {
  v1::SampleSpec& sample = *record.job.mutable_spec()->mutable_sample();
  if (!sample.has_rows()) sample.set_rows(model.row_count());
  v1::Progress& progress = *record.job.mutable_progress();
  progress.set_phase(v1::PHASE_SAMPLING);
  progress.set_done(0);
  progress.set_total(sample.rows());
  progress.clear_rows_per_second();
  progress.clear_time_left();
  SetRange(record, 0, model.shard_rows(), task);
}

absl::Status StartShard(sql::Transaction& txn, JobRecord& record, TaskRecord& shard) {
  if (record.sampling_time == absl::UnixEpoch()) record.sampling_time = txn.now();
  record.job.mutable_progress()->set_compute(shard.compute);
  if (shard.follow_rows == 0) return absl::OkStatus();
  TaskRecord next = {.job = shard.job,
                     .kind = shard.kind,
                     .priority = shard.priority,
                     .memory_bytes = shard.memory_bytes,
                     .device = shard.device,
                     .ready_time = txn.now(),
                     .compute = shard.compute};
  SetRange(record, shard.end_row, std::exchange(shard.follow_rows, 0), next);
  return SaveTask(txn, next);
}

void UpdateSampleProgress(JobRecord& record, absl::Time now) {
  const int64_t done = record.job.row_count();
  v1::Progress& progress = *record.job.mutable_progress();
  progress.set_done(done);
  const double seconds = absl::ToDoubleSeconds(now - record.sampling_time);
  if (seconds <= 0) return;
  const double rate = static_cast<double>(done) / seconds;
  progress.set_rows_per_second(rate);
  const absl::Duration left = absl::Seconds(static_cast<double>(progress.total() - done) / rate);
  // A Protobuf duration ends at 10,000 years.
  *progress.mutable_time_left() = ToProto(std::min(left, absl::Hours(24 * 365 * 100)));
}

absl::Status YieldTurn(sql::Transaction& txn, const Ref& job) {
  return txn.Execute(
      "UPDATE tasks SET ready_time = $1"
      " WHERE tenant = $2 AND job = $3 AND token = '' AND attempts = 0",
      {sql::Micros(txn.now()), job.tenant, job.name});
}

}  // namespace tabgen
