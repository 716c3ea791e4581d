// The sampling job: from a stored model to committed rows.
#pragma once

#include <list>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "tabgen/v1/worker_service.pb.h"
#include "worker/engine/compute.h"
#include "worker/jobs/task_context.h"

namespace tabgen {

struct Generator;

// Keeps the latest models loaded from one task to the next. Not thread-safe.
class SampleJobRunner {
 public:
  explicit SampleJobRunner(Compute compute) : compute_(compute) {}

  absl::StatusOr<v1::TaskSuccess> Run(const v1::SampleTask& task, TaskContext& context);

 private:
  struct WarmModel {
    std::string key;
    size_t bytes = 0;
    std::shared_ptr<const Generator> generator;
  };

  absl::StatusOr<std::shared_ptr<const Generator>> Load(const std::string& key,
                                                        TaskContext& context);

  Compute compute_;
  // The latest used comes first.
  std::list<WarmModel> warm_;
  size_t warm_bytes_ = 0;
};

}  // namespace tabgen
