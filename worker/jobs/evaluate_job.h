// The evaluating job: from real and synthetic rows to a report and its page.
#pragma once

#include "absl/status/statusor.h"

#include "tabgen/v1/worker_service.pb.h"
#include "worker/jobs/task_context.h"

namespace tabgen {

absl::StatusOr<v1::TaskSuccess> RunEvaluateJob(const v1::EvaluateTask& task, TaskContext& context);

}  // namespace tabgen
