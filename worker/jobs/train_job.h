// The training job: from an uploaded file to a stored model and its report.
#pragma once

#include "absl/status/statusor.h"

#include "tabgen/v1/worker_service.pb.h"
#include "worker/jobs/task_context.h"
#include "worker/jobs/worker_settings.h"

namespace tabgen {

absl::StatusOr<v1::TaskSuccess> RunTrainJob(const v1::TrainTask& task,
                                            const WorkerSettings& settings, TaskContext& context);

}  // namespace tabgen
