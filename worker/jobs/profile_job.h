// The profiling job, which is also how a training job begins.
#pragma once

#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/profile.pb.h"
#include "tabgen/v1/worker_service.pb.h"
#include "worker/jobs/task_context.h"
#include "worker/profile/profile.h"

namespace tabgen {

struct ProfiledTable {
  Table table;
  v1::Profile profile;
};

// Reads the task's dataset and profiles it.
absl::StatusOr<ProfiledTable> ReadAndProfile(const v1::Dataset& dataset, const v1::TableSpec& spec,
                                             ProfileEffort effort, TaskContext& context);

absl::StatusOr<v1::TaskSuccess> RunProfileJob(const v1::ProfileTask& task, TaskContext& context);

}  // namespace tabgen
