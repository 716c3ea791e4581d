#include "tests/faults/cluster.h"

#include <csignal>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

#include "tests/services/programs.h"

namespace tabgen {

Cluster::Cluster()
    : database_(disk_.path()),
      store_(disk_.path() / "s3"),
      storage_{.database = database_.NewUrl(), .store = store_.Url("store")},
      ports_{UnusedPort(), UnusedPort()},
      balancer_(ports_) {
  for (int index = 0; index < kServers; ++index) StartServer(index);
  for (int index = 0; index < kWorkers; ++index) StartWorker(index);
}

std::string Cluster::Logs() const {
  std::string logs = past_logs_;
  for (const auto& server : servers_) logs += server.has_value() ? server->Log() : "";
  for (const auto& worker : workers_) logs += worker.has_value() ? worker->Log() : "";
  return logs;
}

void Cluster::KillServer(int index, absl::Duration downtime) {
  Kill(servers_.at(index), downtime);
  StartServer(index);
}

void Cluster::KillWorker(int index, absl::Duration downtime) {
  Kill(workers_.at(index), downtime);
  StartWorker(index);
}

void Cluster::WakeWorkers() {
  for (const auto& worker : workers_) worker->Signal(SIGCONT);
}

void Cluster::CrashDatabase(absl::Duration downtime) {
  database_.Crash();
  absl::SleepFor(downtime);
  database_.Start();
}

void Cluster::CrashStore(absl::Duration downtime) {
  store_.Crash();
  absl::SleepFor(downtime);
  store_.Start();
}

void Cluster::FillDisk(absl::Duration time) {
  disk_.Fill();
  absl::SleepFor(time);
  disk_.Free();
  // Either may have stopped working for good, and their operator would restart both.
  CrashDatabase(absl::ZeroDuration());
  CrashStore(absl::ZeroDuration());
}

void Cluster::LoseReplies(absl::Duration time) {
  balancer_.LoseReplies();
  absl::SleepFor(time);
  balancer_.Cut();
}

void Cluster::Pause(const Process& process, absl::Duration time) {
  process.Signal(SIGSTOP);
  absl::SleepFor(time);
  process.Signal(SIGCONT);
}

void Cluster::Kill(std::optional<Process>& process, absl::Duration downtime) {
  process->Signal(SIGKILL);
  const Outcome outcome = process->Wait();
  past_logs_ += outcome.err;
  process.reset();
  if (outcome.status != -SIGKILL) throw std::runtime_error("a program had ended by itself");
  absl::SleepFor(downtime);
}

void Cluster::StartServer(int index) {
  servers_.at(index)
      .emplace(ServerCommand(data_.path() / absl::StrCat(index), ports_.at(index)) +
               Arguments{"--database", storage_.database, "--store", storage_.store, "--lease",
                         absl::FormatDuration(kLease)})
      .AwaitLog("listening on ");
}

void Cluster::StartWorker(int index) {
  workers_.at(index).emplace(
      FakeWorkerCommand(balancer_.address(), {.step_time = absl::Milliseconds(100)}));
}

}  // namespace tabgen
