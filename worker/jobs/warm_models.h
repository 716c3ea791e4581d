// Keeps the latest models loaded from one task to the next.
#pragma once

#include <list>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "worker/engine/compute.h"
#include "worker/jobs/task_context.h"

namespace tabgen {

struct Generator;

// Not thread-safe.
class WarmModels {
 public:
  // Models count by the size of their files. The latest stays, however large it is.
  WarmModels(Compute compute, size_t most_bytes) : compute_(compute), most_bytes_(most_bytes) {}

  // The task's model, which `key` identifies.
  absl::StatusOr<std::shared_ptr<const Generator>> Load(const std::string& key,
                                                        TaskContext& context);

 private:
  struct Entry {
    std::string key;
    size_t bytes = 0;
    std::shared_ptr<const Generator> generator;
  };

  Compute compute_;
  size_t most_bytes_;
  // The latest used comes first.
  std::list<Entry> warm_;
  size_t warm_bytes_ = 0;
};

}  // namespace tabgen
