// The lease loop: claims tasks from the server, runs them and says how they ended.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

#include "core/task_kind.h"
#include "tabgen/v1/worker_service.pb.h"
#include "worker/jobs/task_context.h"

namespace grpc {
class Channel;
}

namespace tabgen {

struct WorkerOptions {
  // Names this process to the server.
  std::string id;
  // The device and precision, such as `cpu/bf16`.
  std::string compute;
  // The kinds of task to take.
  std::vector<v1::TaskKind> kinds = {kTaskKinds.begin(), kTaskKinds.end()};
  // Tasks that need more are left to other workers. Zero takes any.
  int64_t memory_bytes = 0;
};

using TaskResult = absl::StatusOr<v1::TaskSuccess>;

// Does one task's work, and may throw. A code that blames the input, such as INVALID_ARGUMENT or
// NOT_FOUND, fails the job. After any other error the task is tried again.
using TaskRunner = std::function<TaskResult(const v1::Task&, TaskContext&)>;

// Works in three lanes, so that short jobs never wait behind long ones: one thread trains, one
// profiles and evaluates, and one samples and imputes. All wait out any outage of the server.
class Worker {
 public:
  Worker(WorkerOptions options, TaskRunner runner)
      : options_(std::move(options)), runner_(std::move(runner)) {}

  // Blocks until Stop has been called and the running tasks have been handed back.
  void Run(const std::shared_ptr<grpc::Channel>& server);

  // Callable from any thread, also before Run, but not from a signal handler.
  void Stop() { stop_.request_stop(); }

 private:
  const WorkerOptions options_;
  const TaskRunner runner_;
  std::stop_source stop_;
};

}  // namespace tabgen
