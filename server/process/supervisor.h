// Keeps the server's own workers running.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"

namespace tabgen {

struct SupervisorOptions {
  // The program and its arguments. Each process gets `--id` and an ID of its own after them.
  std::vector<std::string> command;
  int workers = 1;
  // What every worker's ID starts with.
  std::string id_prefix;
  // How long workers have to hand their tasks back at a shutdown.
  absl::Duration grace = absl::Seconds(25);
  // Called, on any thread, when a worker ends before the shutdown.
  std::function<void(const std::string& id, const std::string& how)> on_death;
};

// Thread-safe. Restarts a worker that ends, more and more slowly if it keeps ending.
class Supervisor {
 public:
  explicit Supervisor(SupervisorOptions options);

  // Sends SIGTERM to the workers, and SIGKILL to those that outlast the grace. Waits for them all.
  ~Supervisor();

  // Kills a worker, so that it is replaced. Does nothing if `id` is not one of these workers.
  void Kill(const std::string& id);

 private:
  void KeepOneRunning();
  // Returns how the worker ended.
  absl::StatusOr<std::string> RunWorker(const std::string& id);

  const SupervisorOptions options_;
  absl::Mutex mutex_;
  std::map<std::string, pid_t> running_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  // One for each worker, which dies with it.
  std::vector<std::jthread> threads_;
};

}  // namespace tabgen
