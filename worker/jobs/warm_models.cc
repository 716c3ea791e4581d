#include "worker/jobs/warm_models.h"

#include <algorithm>

#include "core/status_macros.h"
#include "worker/jobs/stored_model.h"

namespace tabgen {

absl::StatusOr<std::shared_ptr<const Generator>> WarmModels::Load(const std::string& key,
                                                                  TaskContext& context) {
  if (const auto found = std::ranges::find(warm_, key, &Entry::key); found != warm_.end()) {
    warm_.splice(warm_.begin(), warm_, found);
    return found->generator;
  }
  context.SetPhase(v1::PHASE_LOADING);
  ASSIGN_OR_RETURN(const std::string manifest, context.Read(v1::OBJECT_ROLE_MANIFEST));
  ASSIGN_OR_RETURN(const std::string weights, context.Read(v1::OBJECT_ROLE_WEIGHTS));
  ASSIGN_OR_RETURN(auto generator, LoadGenerator(manifest, weights, compute_));
  warm_.push_front({key, manifest.size() + weights.size(), generator});
  warm_bytes_ += warm_.front().bytes;
  for (; warm_.size() > 1 && warm_bytes_ > most_bytes_; warm_.pop_back()) {
    warm_bytes_ -= warm_.back().bytes;
  }
  return generator;
}

}  // namespace tabgen
