// A job's stages: their order, what each reads, and how each begins.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

#include "server/queue/job_record.h"
#include "server/sql/database.h"
#include "tabgen/v1/worker_service.pb.h"

namespace tabgen {

// The spec's stages that come after `done`, in order. All of them after TASK_KIND_UNSPECIFIED.
std::vector<v1::TaskKind> StagesAfter(const v1::JobSpec& spec, v1::TaskKind done);

// The names of the resources that a stage reads. An empty one stands for none.
struct StageInputs {
  std::string dataset;
  std::string model;
  std::string holdout;
  std::vector<std::string> synthetic;
  std::vector<std::string> base_model_files;
};

StageInputs InputsOf(const v1::JobSpec& spec, v1::TaskKind stage);

// Queues the stage after `done`, of which there must be one, and records what the job still needs.
// NOT_FOUND if an input does not exist. It changes `record`, and leaves saving it to the caller.
absl::Status QueueNextStage(sql::Transaction& txn, JobRecord& record, v1::TaskKind done);

}  // namespace tabgen
