// Takes tasks back from workers that have died, gone silent or stalled.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "server/queue/leases.h"
#include "server/sql/database.h"

namespace tabgen {

// How long a task may send heartbeats without doing any work.
inline constexpr absl::Duration kStallLimit = absl::Minutes(10);

// A lease ends only when a sweep ends it, so that the sweep can first ask whose fault the silence
// was. Every server sweeps all leases. Not thread-safe.
class Reaper {
 public:
  Reaper(sql::Database& database, LeaseTerms terms)
      : database_(database), terms_(std::move(terms)) {}

  // How often to sweep.
  absl::Duration interval() const { return terms_.duration / 10; }

  // Ends the leases that have expired or stalled, and returns the workers that stalled.
  //
  // The first sweep, and one that comes over half a lease late, shows that this server or the
  // database was out. The server then ends no lease until workers have had the time of one to call.
  // A lease whose server has been out since it renewed it costs no attempt.
  absl::StatusOr<std::vector<std::string>> Sweep();

 private:
  // Tells the other servers how long this one has been at work, and returns the time.
  absl::StatusOr<absl::Time> CheckIn();
  absl::Status EndExpiredLeases(absl::Time now);

  sql::Database& database_;
  const LeaseTerms terms_;
  absl::Time steady_time_;
  absl::Time last_sweep_ = absl::InfinitePast();
};

// Ends the leases of a worker whose process has ended, each at the cost of an attempt. `how`
// completes the sentence "the worker ...".
absl::Status ReapWorker(sql::Database& database, const std::string& worker, const std::string& how);

// Ends, at no cost, the leases of the workers whose IDs start with `prefix`.
absl::Status ReleaseWorkers(sql::Database& database, const std::string& prefix);

}  // namespace tabgen
