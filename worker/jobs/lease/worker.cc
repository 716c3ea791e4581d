#include "worker/jobs/lease/worker.h"

#include <chrono>
#include <exception>
#include <map>
#include <new>
#include <optional>
#include <ranges>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "spdlog/spdlog.h"

#include "core/channel.h"
#include "core/logging.h"
#include "worker/jobs/lease/leased_task.h"
#include "worker/jobs/lease/task_metrics.h"

namespace tabgen {
namespace {

using std::chrono::seconds;

constexpr seconds kClaimWait(20);

absl::StatusOr<v1::TaskSuccess> RunCatching(const TaskRunner& runner, const v1::Task& task,
                                            TaskContext& context) {
  try {
    return runner(task, context);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(
        "the worker ran out of memory. Give it more, or use a smaller table or model.");
  } catch (const std::exception& error) {
    return absl::InternalError(absl::StrCat("the worker failed: ", error.what()));
  }
}

// Samples and imputations share a thread, and with it the models that are loaded.
int LaneOf(v1::TaskKind kind) {
  if (kind == v1::TASK_KIND_TRAIN) return 0;
  return kind == v1::TASK_KIND_SAMPLE || kind == v1::TASK_KIND_IMPUTE ? 1 : 2;
}

// Claims and runs tasks of some kinds, one at a time.
class Lane {
 public:
  Lane(const WorkerOptions& options, const std::vector<v1::TaskKind>& kinds,
       v1::WorkerService::Stub& stub, std::stop_token stop)
      : stub_(stub), stop_(std::move(stop)) {
    request_.set_worker_id(options.id);
    request_.set_compute(options.compute);
    request_.set_memory_bytes(options.memory_bytes);
    request_.mutable_kinds()->Assign(kinds.begin(), kinds.end());
    request_.mutable_wait()->set_seconds(kClaimWait.count());
  }

  void Run(const TaskRunner& runner) {
    while (const std::optional<v1::Task> task = Claim()) {
      const auto* work = v1::Task::descriptor()->FindFieldByNumber(task->work_case());
      const std::string kind(work == nullptr ? "work" : work->name());
      const LogFields fields = {{"job", task->job()}};
      spdlog::info("starting to {}", kind);
      const TaskMetrics metrics(kind);
      LeasedTask leased(stub_, *task, stop_);
      const absl::Status may_start = leased.Tick();
      const auto result = may_start.ok() ? RunCatching(runner, *task, leased) : may_start;
      const std::string outcome = leased.Finish(result);
      metrics.CountEnd(outcome);
      // The message may quote cells, so only the job's owner gets it.
      const LogFields code = {{"code", absl::StatusCodeToString(result.status().code())}};
      spdlog::info("{} {}", kind, outcome);
    }
  }

 private:
  // Waits for a task. Returns none once the worker is stopping.
  std::optional<v1::Task> Claim() {
    // The key stays the same until a task comes, so that a lost answer loses no lease.
    request_.set_request_id(NewRequestId());
    absl::StatusCode last_code = absl::StatusCode::kOk;
    while (!stop_.stop_requested()) {
      CallContext context(stop_, kClaimWait + seconds(10));
      v1::ClaimTaskResponse response;
      const absl::Status status = FromGrpc(stub_.ClaimTask(&context, request_, &response));
      if (status.ok() && response.has_task()) return response.task();
      if (stop_.stop_requested()) return absl::IsCancelled(status) ? RepeatClaim() : std::nullopt;
      if (std::exchange(last_code, status.code()) != status.code() && !status.ok()) {
        spdlog::warn("waiting for the server: {}", status.message());
      }
      if (!status.ok()) Pause(stop_, IsOutage(status) ? kRetryPause : seconds(1));
    }
    return std::nullopt;
  }

  // The server may have granted a claim just as it was cancelled. Left to expire, that lease would
  // cost its job an attempt.
  std::optional<v1::Task> RepeatClaim() {
    request_.clear_wait();
    CallContext context(std::stop_token(), seconds(1));
    v1::ClaimTaskResponse response;
    if (!stub_.ClaimTask(&context, request_, &response).ok() || !response.has_task()) return {};
    return response.task();
  }

  v1::WorkerService::Stub& stub_;
  const std::stop_token stop_;
  v1::ClaimTaskRequest request_;
};

}  // namespace

void Worker::Run(const std::shared_ptr<grpc::Channel>& server) {
  v1::WorkerService::Stub stub(server);
  std::map<int, std::vector<v1::TaskKind>> lanes;
  for (const v1::TaskKind kind : options_.kinds) {
    lanes[LaneOf(kind)].push_back(kind);
    TaskMetrics::Declare(KindName(kind));
  }
  std::vector<std::jthread> threads;
  threads.reserve(lanes.size());
  for (const auto& kinds : std::views::values(lanes)) {
    threads.emplace_back([&] { Lane(options_, kinds, stub, stop_.get_token()).Run(runner_); });
  }
}

}  // namespace tabgen
