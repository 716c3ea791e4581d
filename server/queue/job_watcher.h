// Follows one job for one caller.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

#include "server/catalog/names.h"
#include "server/sql/database.h"
#include "tabgen/v1/job_service.pb.h"

namespace tabgen {

class JobWatcher {
 public:
  JobWatcher(sql::Database& database, Ref job) : database_(database), job_(std::move(job)) {}

  // What has changed since the last call, or nothing if nothing has.
  absl::StatusOr<std::optional<v1::WatchJobResponse>> Next();

  // Whether the job's final state and all of its validations have been returned.
  bool done() const { return done_; }

 private:
  sql::Database& database_;
  Ref job_;
  std::string last_job_;
  int64_t last_step_ = -1;
  bool done_ = false;
};

}  // namespace tabgen
