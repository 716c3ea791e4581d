// The TaskContext of a task that was claimed from the server.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"

#include "tabgen/v1/worker_service.grpc.pb.h"
#include "worker/jobs/task_context.h"

namespace tabgen {

// Renews the task's lease from a thread of its own for as long as it lives.
class LeasedTask final : public TaskContext {
 public:
  // `stub` and `task` must outlive this. `shutdown` is requested when the worker is to stop.
  LeasedTask(v1::WorkerService::Stub& stub, const v1::Task& task, std::stop_token shutdown);

  absl::StatusOr<std::string> Read(v1::ObjectRole role, int64_t index) override;
  absl::Status Write(v1::ObjectRole role, std::string_view contents) override;
  absl::Status CommitRows(int64_t row_offset, int64_t row_count, std::string chunk) override;
  void SetProgress(const v1::Progress& progress) override;
  void AddValidation(const v1::Validation& validation) override;
  absl::Status Tick() override;

  // Ends the attempt with what its pipeline returned, and says how it ended, as TaskMetrics counts.
  std::string Finish(const absl::StatusOr<v1::TaskSuccess>& result);

 private:
  // Makes one call, which `abandon` cancels.
  using Attempt = absl::FunctionRef<grpc::Status(const std::stop_token& abandon)>;

  // Repeats a call until the server answers it, or until the task is abandoned.
  absl::Status Persist(Attempt attempt);
  // Abandons the task if the server's answer calls for it, and passes the answer on.
  absl::Status Heed(const grpc::Status& answer);
  absl::Status Interruption() const;
  bool IsHandedBack(const absl::Status& result) const;
  absl::Status SendOutcome(const absl::StatusOr<v1::TaskSuccess>& result);
  grpc::Status Beat(const std::stop_token& cancel) ABSL_LOCKS_EXCLUDED(beat_mutex_, mutex_);
  void KeepAlive(const std::stop_token& done);

  v1::WorkerService::Stub& stub_;
  const v1::Task& task_;
  const std::stop_token shutdown_;
  // Requested when the lease is lost, or when the server stays away during a shutdown.
  std::stop_source abandon_;
  std::atomic<bool> lease_lost_ = false;
  std::atomic<int64_t> activity_ = 0;

  // Held for a whole heartbeat, so that two never carry the same validations.
  absl::Mutex beat_mutex_ ABSL_ACQUIRED_BEFORE(mutex_);
  absl::Mutex mutex_;
  v1::Progress progress_ ABSL_GUARDED_BY(mutex_);
  std::vector<v1::Validation> unsent_ ABSL_GUARDED_BY(mutex_);
  std::chrono::steady_clock::time_point give_up_time_ ABSL_GUARDED_BY(mutex_) =
      std::chrono::steady_clock::time_point::max();

  // Last, so that it ends before the members that it uses.
  std::jthread heartbeats_;
};

}  // namespace tabgen
