// The sampling and imputing jobs: from a stored model to committed rows.
#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "tabgen/v1/worker_service.pb.h"
#include "worker/engine/compute.h"
#include "worker/jobs/task_context.h"
#include "worker/jobs/warm_models.h"

namespace tabgen {

// Not thread-safe.
class SampleJobRunner {
 public:
  explicit SampleJobRunner(Compute compute, size_t warm_bytes = 256 << 20)
      : models_(compute, warm_bytes) {}

  absl::StatusOr<v1::TaskSuccess> Run(const v1::SampleTask& task, TaskContext& context);
  absl::StatusOr<v1::TaskSuccess> Run(const v1::ImputeTask& task, TaskContext& context);

 private:
  struct Guidance;

  WarmModels models_;
  // The latest conditions', since the next task is likely to be another shard of their sample.
  std::shared_ptr<const Guidance> guidance_;
};

}  // namespace tabgen
