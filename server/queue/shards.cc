#include "server/queue/shards.h"

#include <algorithm>
#include <utility>

#include "server/catalog/proto_time.h"

namespace tabgen {
namespace {

absl::Status QueueShard(sql::Transaction& txn, const JobRecord& record, int64_t begin, int64_t size,
                        const std::string& compute) {
  const int64_t rows_left = record.job.spec().sample().rows() - begin;
  return SaveTask(txn, {.job = record.ref(),
                        .kind = v1::TASK_KIND_SAMPLE,
                        .ready_time = txn.now(),
                        .next_row = begin,
                        .end_row = begin + std::min(size, rows_left),
                        .follow_rows = rows_left > size ? size : 0,
                        .compute = compute});
}

}  // namespace

absl::Status QueueSample(sql::Transaction& txn, JobRecord& record, const v1::ModelSummary& model) {
  v1::SampleSpec& sample = *record.job.mutable_spec()->mutable_sample();
  if (!sample.has_rows()) sample.set_rows(model.row_count());
  v1::Progress& progress = *record.job.mutable_progress();
  progress.set_phase(v1::PHASE_SAMPLING);
  progress.set_done(0);
  progress.set_total(sample.rows());
  progress.clear_rows_per_second();
  progress.clear_time_left();
  record.job.set_state(v1::JOB_STATE_QUEUED);
  return QueueShard(txn, record, 0, model.shard_rows(), "");
}

absl::Status StartShard(sql::Transaction& txn, JobRecord& record, TaskRecord& shard,
                        const std::string& compute) {
  if (record.sampling_time == absl::UnixEpoch()) record.sampling_time = txn.now();
  record.job.mutable_progress()->set_compute(compute);
  shard.compute = compute;
  if (shard.follow_rows == 0) return absl::OkStatus();
  return QueueShard(txn, record, shard.end_row, std::exchange(shard.follow_rows, 0), compute);
}

void AddRows(JobRecord& record, int64_t rows, absl::Time now) {
  const int64_t done = record.job.row_count() + rows;
  record.job.set_row_count(done);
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
