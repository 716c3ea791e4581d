// All that a pipeline can do besides computing: read inputs, write outputs and report progress.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "tabgen/v1/progress.pb.h"
#include "tabgen/v1/worker_service.pb.h"

namespace tabgen {

// One attempt at one task. Thread-safe. Calls wait out an outage of the server, and fail with
// ABORTED once the lease is lost.
class TaskContext {
 public:
  virtual ~TaskContext() = default;

  // NOT_FOUND if the task has no such object. `index` picks one of a role that has several.
  virtual absl::StatusOr<std::string> Read(v1::ObjectRole role, int64_t index) = 0;
  absl::StatusOr<std::string> Read(v1::ObjectRole role) { return Read(role, 0); }
  virtual absl::Status Write(v1::ObjectRole role, std::string_view contents) = 0;
  virtual absl::Status CommitRows(int64_t row_offset, int64_t row_count, std::string chunk) = 0;

  // Both are cheap: the next heartbeat carries what they record.
  virtual void SetProgress(const v1::Progress& progress) = 0;
  virtual void AddValidation(const v1::Validation& validation) = 0;

  void SetPhase(v1::Phase phase, int64_t done = 0, int64_t total = 0) {
    v1::Progress progress;
    progress.set_phase(phase);
    progress.set_done(done);
    progress.set_total(total);
    SetProgress(progress);
  }

  // Shows that the task is not stalled, and says whether to go on: ABORTED if the lease is lost,
  // and CANCELLED if the worker is shutting down. After CANCELLED a pipeline can still write a
  // checkpoint. It then returns that status, and the task is handed back.
  virtual absl::Status Tick() = 0;
};

}  // namespace tabgen
