// Carries notifications between the servers that share a PostgreSQL database.
#pragma once

#include <set>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"

#include "server/sql/changes.h"

namespace tabgen::sql {

// Sends them in batches, after the transactions that caused them: a NOTIFY inside a transaction
// would make all commits take turns. One that is lost only delays its waiters by a second.
// Thread-safe.
class PostgresRelay {
 public:
  // What other servers send goes to `changes`.
  PostgresRelay(std::string url, Changes& changes);
  ~PostgresRelay();

  void Send(const std::string& topic);

 private:
  // Returns when the connection breaks, or when a stop is requested.
  absl::Status Exchange(const std::stop_token& stop);

  const std::string url_;
  Changes& changes_;
  // An eventfd that wakes the thread.
  const int bell_;
  absl::Mutex mutex_;
  std::set<std::string> unsent_ ABSL_GUARDED_BY(mutex_);
  std::jthread thread_;
};

}  // namespace tabgen::sql
