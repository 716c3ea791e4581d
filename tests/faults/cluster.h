// Two servers and three workers on PostgreSQL and S3, and what can go wrong with them.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "absl/time/time.h"

#include "server/catalog/storage.h"
#include "tests/e2e/process.h"
#include "tests/faults/balancer.h"
#include "tests/faults/disk.h"
#include "tests/services/postgres.h"
#include "tests/services/s3_server.h"

namespace tabgen {

// Use it from one thread. Each fault is over, and its damage repaired, when its function returns.
class Cluster {
 public:
  static constexpr int kServers = 2;
  static constexpr int kWorkers = 3;
  static constexpr absl::Duration kLease = absl::Seconds(2);

  Cluster();

  // Callers and workers reach the servers through it. Any thread may use it.
  Balancer& balancer() { return balancer_; }
  const StorageOptions& storage() const { return storage_; }
  bool can_fill_disk() const { return disk_.is_mounted(); }
  // Of all the servers and workers that have run.
  std::string Logs() const;

  // Both kill with SIGKILL.
  void KillServer(int index, absl::Duration downtime);
  void KillWorker(int index, absl::Duration downtime);
  void PauseServer(int index, absl::Duration time) { Pause(*servers_.at(index), time); }
  void PauseWorker(int index, absl::Duration time) { Pause(*workers_.at(index), time); }
  void WakeWorkers();
  void CrashDatabase(absl::Duration downtime);
  void CrashStore(absl::Duration downtime);
  // The one that holds both the database and the store.
  void FillDisk(absl::Duration time);
  void LoseReplies(absl::Duration time);

 private:
  static void Pause(const Process& process, absl::Duration time);
  void Kill(std::optional<Process>& process, absl::Duration downtime);
  void StartServer(int index);
  void StartWorker(int index);

  Disk disk_;
  Postgres database_;
  S3Server store_;
  const StorageOptions storage_;
  const TempFolder data_;
  const std::vector<int> ports_;
  Balancer balancer_;
  std::array<std::optional<Process>, kServers> servers_;
  std::array<std::optional<Process>, kWorkers> workers_;
  std::string past_logs_;
};

}  // namespace tabgen
