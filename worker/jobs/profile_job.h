// The profiling job: from an uploaded file to a report.
#pragma once

#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/worker_service.pb.h"
#include "worker/jobs/task_context.h"

namespace tabgen {

// The task's dataset.
absl::StatusOr<Table> ReadDataset(const v1::Dataset& dataset, TaskContext& context);

absl::StatusOr<v1::TaskSuccess> RunProfileJob(const v1::ProfileTask& task, TaskContext& context);

}  // namespace tabgen
