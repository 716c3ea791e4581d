// Takes tasks back from workers that have died, gone silent or stalled.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "server/sql/database.h"

namespace tabgen {

// How long a task may send heartbeats without doing any work.
inline constexpr absl::Duration kStallLimit = absl::Minutes(10);

// A lease ends only when a sweep ends it, so that the sweep can first ask whose fault the silence
// was. Not thread-safe.
class Reaper {
 public:
  Reaper(sql::Database& database, absl::Duration lease_duration)
      : database_(database), lease_duration_(lease_duration) {}

  // How often to sweep.
  absl::Duration interval() const { return lease_duration_ / 10; }

  // Ends the leases that have expired or stalled, and returns the workers that stalled.
  //
  // The first sweep, and one that comes over half a lease late, shows that the service was out. It
  // extends every lease instead, and one that then expires without a heartbeat costs no attempt.
  absl::StatusOr<std::vector<std::string>> Sweep();

 private:
  sql::Database& database_;
  absl::Duration lease_duration_;
  absl::Time last_sweep_ = absl::InfinitePast();
};

// Ends the leases of a worker whose process has ended, each at the cost of an attempt. `how`
// completes the sentence "the worker ...".
absl::Status ReapWorker(sql::Database& database, const std::string& worker, const std::string& how);

// Ends, at no cost, the leases of the workers whose IDs start with `prefix`.
absl::Status ReleaseWorkers(sql::Database& database, const std::string& prefix);

}  // namespace tabgen
