#include "worker/jobs/sample_job.h"

#include <string>
#include <utility>
#include <vector>

#include "core/status_macros.h"
#include "core/table_reader.h"
#include "worker/profile/nested_layout.h"
#include "worker/sample/gapped_table.h"
#include "worker/sample/row_stream.h"

namespace tabgen {
namespace {

ChunkSink CommitUpTo(int64_t end_row, TaskContext& context) {
  return [end_row, &context](RowRange rows, std::string chunk) {
    RETURN_IF_ERROR(context.CommitRows(rows.begin, rows.size(), std::move(chunk)));
    return rows.end == end_row ? absl::OkStatus() : context.Tick();
  };
}

// All that a sample's guides depend on.
std::string GuidanceKey(const v1::SampleTask& task) {
  v1::SampleSpec spec = task.spec();
  spec.set_model(task.model_key());
  spec.clear_rows();
  spec.clear_seed();
  return spec.SerializeAsString();
}

}  // namespace

struct SampleJobRunner::Guidance {
  std::string key;
  // The guides point into it.
  std::shared_ptr<const Generator> generator;
  std::vector<Guide> guides;
};

absl::StatusOr<v1::TaskSuccess> SampleJobRunner::Run(const v1::SampleTask& task,
                                                     TaskContext& context) {
  ASSIGN_OR_RETURN(const auto generator, models_.Load(task.model_key(), context));
  context.SetPhase(v1::PHASE_SAMPLING);
  std::string key = GuidanceKey(task);
  if (!guidance_ || guidance_->key != key || guidance_->generator != generator) {
    ASSIGN_OR_RETURN(auto guides,
                     FitGuides(*generator, task.spec(), [&] { return context.Tick(); }));
    guidance_ = std::make_shared<const Guidance>(std::move(key), generator, std::move(guides));
  }
  RETURN_IF_ERROR(StreamRows(*generator, guidance_->guides, task.spec().seed(),
                             {task.begin_row(), task.end_row()},
                             CommitUpTo(task.end_row(), context)));
  return v1::TaskSuccess();
}

absl::StatusOr<v1::TaskSuccess> SampleJobRunner::Run(const v1::ImputeTask& task,
                                                     TaskContext& context) {
  ASSIGN_OR_RETURN(const auto generator, models_.Load(task.model_key(), context));
  const v1::TableLayout& known = generator->codec.coding().layout();
  ASSIGN_OR_RETURN(std::string file, context.Read(v1::OBJECT_ROLE_DATASET));
  ASSIGN_OR_RETURN(Table table, ReadTableLike(known, std::move(file), task.dataset().file_name(),
                                              task.dataset().read_options()));
  ASSIGN_OR_RETURN(v1::TableLayout layout,
                   InferLayoutLike(table, known, [&] { return context.Tick(); }));
  ASSIGN_OR_RETURN(const GappedTable gapped,
                   GappedTable::Match(*generator, std::move(table), std::move(layout)));
  const ChunkSink commit = CommitUpTo(gapped.row_count(), context);
  context.SetPhase(v1::PHASE_IMPUTING, task.begin_row(), gapped.row_count());
  RETURN_IF_ERROR(gapped.Stream(task.spec(), task.begin_row(), [&](RowRange rows, auto chunk) {
    context.SetPhase(v1::PHASE_IMPUTING, rows.end, gapped.row_count());
    return commit(rows, std::move(chunk));
  }));
  v1::TaskSuccess success;
  success.set_row_count(gapped.row_count());
  return success;
}

}  // namespace tabgen
