#include "server/process/supervisor.h"

#include <algorithm>
#include <csignal>
#include <utility>

#include "absl/time/clock.h"
#include "spdlog/spdlog.h"

#include "core/status_macros.h"
#include "server/catalog/names.h"
#include "server/process/child_process.h"

namespace tabgen {
namespace {

constexpr absl::Duration kFirstDelay = absl::Milliseconds(100);
constexpr absl::Duration kLongestDelay = absl::Seconds(10);

}  // namespace

Supervisor::Supervisor(SupervisorOptions options) : options_(std::move(options)) {
  for (int i = 0; i < options_.workers; ++i) threads_.emplace_back([this] { KeepOneRunning(); });
}

Supervisor::~Supervisor() {
  const absl::MutexLock lock(mutex_);
  stopping_ = true;
  for (const auto& [id, child] : running_) kill(child, SIGTERM);
  const auto all_ended = [this] { return running_.empty(); };
  mutex_.AwaitWithTimeout(absl::Condition(&all_ended), options_.grace);
  for (const auto& [id, child] : running_) {
    spdlog::warn("worker {} did not stop in time, and is killed", id);
    kill(child, SIGKILL);
  }
}

void Supervisor::Kill(const std::string& id) {
  const absl::MutexLock lock(mutex_);
  if (const auto worker = running_.find(id); worker != running_.end()) {
    kill(worker->second, SIGKILL);
  }
}

void Supervisor::KeepOneRunning() {
  for (absl::Duration delay = kFirstDelay;; delay = std::min(2 * delay, kLongestDelay)) {
    const std::string id = options_.id_prefix + RandomId().substr(0, 6);
    const absl::Time start = absl::Now();
    const absl::StatusOr<std::string> how = RunWorker(id);
    if (absl::IsCancelled(how.status())) return;
    if (absl::Now() - start > kLongestDelay) delay = kFirstDelay;
    if (how.ok()) {
      spdlog::warn("worker {} {}; starting another in {}", id, *how, absl::FormatDuration(delay));
      options_.on_death(id, *how);
    } else {
      spdlog::error("{}", how.status().message());
    }
    const absl::MutexLock lock(mutex_);
    mutex_.AwaitWithTimeout(absl::Condition(&stopping_), delay);
  }
}

absl::StatusOr<std::string> Supervisor::RunWorker(const std::string& id) {
  std::vector<std::string> command = options_.command;
  command.insert(command.end(), {"--id", id});
  pid_t child = 0;
  {
    const absl::MutexLock lock(mutex_);
    if (stopping_) return absl::CancelledError();
    ASSIGN_OR_RETURN(child, StartChild(std::move(command)));
    running_[id] = child;
  }
  spdlog::info("started worker {} as process {}", id, child);
  std::string how = AwaitChild(child);
  const absl::MutexLock lock(mutex_);
  running_.erase(id);
  ForgetChild(child);
  if (stopping_) return absl::CancelledError();
  return how;
}

}  // namespace tabgen
