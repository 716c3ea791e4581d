// The evaluating job: from real and synthetic rows to a report and its page.
#pragma once

#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/worker_service.pb.h"
#include "worker/jobs/task_context.h"

namespace tabgen {

// Fails as the scoring after this training would, if its metrics or its target do not exist.
absl::Status CheckLaterEvaluation(const v1::TrainTask& task, const Table& table,
                                  TaskContext& context);

absl::StatusOr<v1::TaskSuccess> RunEvaluateJob(const v1::EvaluateTask& task, TaskContext& context);

}  // namespace tabgen
