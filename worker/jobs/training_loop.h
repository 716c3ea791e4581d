// Runs a trainer to its end inside a task: resumes it, reports on it and saves it.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabgen/v1/report_service.pb.h"
#include "worker/engine/train_options.h"
#include "worker/engine/trainer.h"
#include "worker/jobs/task_context.h"
#include "worker/jobs/worker_settings.h"

namespace tabgen {

// `options` are the trainer's. The report has all but the row counts.
absl::StatusOr<v1::TrainingReport> RunTrainer(Trainer& trainer, const TrainOptions& options,
                                              const std::vector<std::string>& slot_names,
                                              const WorkerSettings& settings, TaskContext& context);

}  // namespace tabgen
