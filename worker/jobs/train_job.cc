#include "worker/jobs/train_job.h"

#include <utility>

#include "core/status_macros.h"
#include "worker/codec/copies.h"
#include "worker/codec/fit_coding.h"
#include "worker/jobs/base_model.h"
#include "worker/jobs/profile_job.h"
#include "worker/jobs/recipe.h"
#include "worker/jobs/row_split.h"
#include "worker/jobs/stored_model.h"
#include "worker/jobs/training_data.h"
#include "worker/jobs/training_loop.h"
#include "worker/sample/calibration.h"

namespace tabgen {
namespace {

// Writes the task's outputs, and returns what the catalogue is to say of the model.
absl::StatusOr<v1::TaskSuccess> Publish(v1::ModelManifest manifest, std::string_view weights,
                                        const v1::Report& report, const SamplePlan& sampling,
                                        TaskContext& context) {
  v1::TaskSuccess success;
  v1::ModelSummary& summary = *success.mutable_model();
  summary.set_recipe(manifest.recipe());
  summary.set_base_model(manifest.base_model());
  summary.set_row_count(report.profile().row_count());
  *summary.mutable_layout() = report.profile().layout();
  summary.set_validation_loss(report.training().best().validation_loss());
  summary.set_shard_rows(sampling.shard_rows);

  ASSIGN_OR_RETURN(const std::string json, WriteManifest(std::move(manifest)));
  RETURN_IF_ERROR(context.Write(v1::OBJECT_ROLE_MANIFEST, json));
  RETURN_IF_ERROR(context.Write(v1::OBJECT_ROLE_WEIGHTS, weights));
  RETURN_IF_ERROR(context.Write(v1::OBJECT_ROLE_REPORT, report.SerializeAsString()));
  return success;
}

v1::ModelManifest Describe(const Recipe& recipe, const BaseModel& base, v1::RowCoding coding) {
  v1::ModelManifest manifest;
  manifest.set_recipe(recipe.name);
  manifest.set_base_model(base.name);
  manifest.set_base_model_revision(base.revision);
  manifest.set_backbone_config(base.network.backbone_config);
  *manifest.mutable_coding() = std::move(coding);
  return manifest;
}

}  // namespace

absl::StatusOr<v1::TaskSuccess> RunTrainJob(const v1::TrainTask& task,
                                            const WorkerSettings& settings, TaskContext& context) {
  const v1::TrainSpec& spec = task.spec();
  const Compute compute = settings.compute;
  ASSIGN_OR_RETURN(const Recipe recipe, FindRecipe(spec));
  const auto tick = [&] { return context.Tick(); };
  ASSIGN_OR_RETURN(Table table, ReadDataset(task.dataset(), context));
  const RowSplit split = SplitRows(table, spec.seed());
  ASSIGN_OR_RETURN(PreparedTable input,
                   PrepareTable(std::move(table), spec.table(), ProfileEffort::kQuick, tick));

  FittedCoding fitted = FitCoding(input);
  CopyCounter copies(input.Views(), fitted.pieces);
  RETURN_IF_ERROR(tick());
  v1::RowCoding& coding = fitted.coding;
  const RowCodec codec(coding);
  const Sequences training = EncodeRows(codec, fitted, split.training);
  const Sequences validation = EncodeRows(codec, fitted, split.validation);

  const TableSize size = SizeOf(codec, training, validation);
  ASSIGN_OR_RETURN(const BaseModel base, PrepareBaseModel(recipe, task, codec, size, context));
  const TrainOptions options = PlanTraining(recipe, spec, size, base.shape, compute);
  ASSIGN_OR_RETURN(auto trainer,
                   Trainer::Create(base.network, options, training, validation, compute));
  v1::Report report;
  *report.mutable_profile() = std::move(input.profile);
  ASSIGN_OR_RETURN(*report.mutable_training(),
                   RunTrainer(*trainer, options, SlotNames(codec), settings, context));
  report.mutable_training()->set_training_rows(training.size());
  report.mutable_training()->set_validation_rows(validation.size());
  const std::string weights = std::exchange(trainer, nullptr)->Export();

  const SamplePlan sampling = PlanSampling(coding, base.shape, compute);
  ASSIGN_OR_RETURN(const Model model, Model::Load(base.network.backbone_config, weights, compute));
  ASSIGN_OR_RETURN(const std::vector<Record> trial,
                   Calibrate(model.NewDecoder(), sampling.calibration_rows, tick, coding));
  for (const Record& row : trial) {
    copies.Observe(std::span(row.cells).first(coding.layout().columns_size()));
  }
  *coding.mutable_copy_limit() = copies.Limit();

  return Publish(Describe(recipe, base, std::move(coding)), weights, report, sampling, context);
}

}  // namespace tabgen
