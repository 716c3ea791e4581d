// The lease loop: claims tasks from the server, runs them and says how they ended.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

#include "tabgen/v1/worker_service.pb.h"
#include "worker/jobs/task_context.h"

namespace tabgen {

struct WorkerOptions {
  // The server, as HOST:PORT.
  std::string server;
  // Names this process to the server.
  std::string id;
  // The device and precision, such as `cpu/bf16`.
  std::string compute;
};

// Does one task's work, and may throw. A code that blames the input, such as INVALID_ARGUMENT or
// NOT_FOUND, fails the job. After any other error the task is tried again.
using TaskRunner = std::function<absl::StatusOr<v1::TaskSuccess>(const v1::Task&, TaskContext&)>;

// Works in two lanes, so that short jobs never wait behind training: one thread runs all training
// tasks, and another all profiling and sampling tasks. Both wait out any outage of the server.
class Worker {
 public:
  Worker(WorkerOptions options, TaskRunner runner)
      : options_(std::move(options)), runner_(std::move(runner)) {}

  // Blocks until Stop has been called and the running tasks have been handed back.
  void Run();

  // Callable from any thread, also before Run, but not from a signal handler.
  void Stop() { stop_.request_stop(); }

 private:
  const WorkerOptions options_;
  const TaskRunner runner_;
  std::stop_source stop_;
};

}  // namespace tabgen
