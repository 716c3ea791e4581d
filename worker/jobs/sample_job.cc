#include "worker/jobs/sample_job.h"

#include <algorithm>
#include <utility>

#include "core/status_macros.h"
#include "worker/jobs/stored_model.h"
#include "worker/sample/row_stream.h"

namespace tabgen {
namespace {

// By the size of their files. The latest model stays, however large it is.
constexpr size_t kMostWarmBytes = 256 << 20;

}  // namespace

absl::StatusOr<v1::TaskSuccess> SampleJobRunner::Run(const v1::SampleTask& task,
                                                     TaskContext& context) {
  ASSIGN_OR_RETURN(const auto generator, Load(task.model_key(), context));
  context.SetPhase(v1::PHASE_SAMPLING);
  RETURN_IF_ERROR(
      StreamRows(*generator, task.spec().seed(), {task.begin_row(), task.end_row()},
                 [&](RowRange rows, std::string chunk) {
                   RETURN_IF_ERROR(context.CommitRows(rows.begin, rows.size(), std::move(chunk)));
                   return rows.end == task.end_row() ? absl::OkStatus() : context.Tick();
                 }));
  return v1::TaskSuccess();
}

absl::StatusOr<std::shared_ptr<const Generator>> SampleJobRunner::Load(const std::string& key,
                                                                       TaskContext& context) {
  if (const auto found = std::ranges::find(warm_, key, &WarmModel::key); found != warm_.end()) {
    warm_.splice(warm_.begin(), warm_, found);
    return found->generator;
  }
  context.SetPhase(v1::PHASE_LOADING);
  ASSIGN_OR_RETURN(const std::string manifest, context.Read(v1::OBJECT_ROLE_MANIFEST));
  ASSIGN_OR_RETURN(const std::string weights, context.Read(v1::OBJECT_ROLE_WEIGHTS));
  ASSIGN_OR_RETURN(auto generator, LoadGenerator(manifest, weights, compute_));
  warm_.push_front({key, manifest.size() + weights.size(), generator});
  warm_bytes_ += warm_.front().bytes;
  for (; warm_.size() > 1 && warm_bytes_ > kMostWarmBytes; warm_.pop_back()) {
    warm_bytes_ -= warm_.back().bytes;
  }
  return generator;
}

}  // namespace tabgen
