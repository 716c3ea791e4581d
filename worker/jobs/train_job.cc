#include "worker/jobs/train_job.h"

#include <algorithm>
#include <utility>

#include "core/status_macros.h"
#include "worker/codec/conditions.h"
#include "worker/codec/copies.h"
#include "worker/codec/fit_coding.h"
#include "worker/codec/spelling.h"
#include "worker/engine/training_memory.h"
#include "worker/jobs/base_model.h"
#include "worker/jobs/evaluate_job.h"
#include "worker/jobs/memory_limit.h"
#include "worker/jobs/profile_job.h"
#include "worker/jobs/recipe.h"
#include "worker/jobs/row_split.h"
#include "worker/jobs/stored_model.h"
#include "worker/jobs/training_data.h"
#include "worker/jobs/training_loop.h"
#include "worker/jobs/training_plan.h"
#include "worker/sample/block_sampler.h"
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

v1::ModelManifest Describe(const v1::TrainSpec& spec, const BaseModel& base,
                           const RowCodec& codec) {
  v1::ModelManifest manifest;
  manifest.set_recipe(spec.recipe());
  manifest.set_base_model(spec.base_model());
  manifest.set_base_model_revision(base.revision);
  *manifest.mutable_method() = spec.method();
  *manifest.mutable_coding() = codec.coding();
  if (const v1::RowEncoding encoding = spec.method().encoding();
      encoding != v1::ROW_ENCODING_COMPACT) {
    *manifest.mutable_spelling() = Spell(codec, base.tokenizer.value(), encoding);
  }
  return manifest;
}

// All that a trainer is made from.
struct TrainingSetup {
  NetworkOptions network;
  BackboneShape shape;
  TrainOptions options;
  Sequences training;
  Sequences validation;
};

// `count` of the rows, evenly spaced.
Sequences Thinned(const Sequences& rows, int64_t count) {
  Sequences some;
  for (int64_t i = 0; i < count; ++i) some.Add(rows[i * rows.size() / count]);
  return some;
}

// Refuses a job that would not fit in the worker's memory.
absl::StatusOr<TrainingSetup> SetUp(const v1::TrainSpec& spec, const BaseModel& base,
                                    const v1::Spelling& spelling, const RowCodec& codec,
                                    const CodedRows& rows, const RowSplit& split,
                                    const WorkerSettings& settings) {
  TrainingSetup setup = {.network = NetworkOf(spec)};
  auto& [network, shape, options, training, validation] = setup;
  network.pretrained = base.weights;
  network.slots = DescribeSlots(codec, spelling, base.tokenizer);
  training = EncodeRows(codec, rows, split.training, network.spelled);
  // A table too small to spare a row is validated on its training rows.
  validation = split.validation.empty()
                   ? training
                   : EncodeRows(codec, rows, split.validation, network.spelled);
  TableSize size = SizeOf(network, training, validation);
  network.backbone_config = base.weights.empty() ? NewBackbone(size) : base.config;
  ASSIGN_OR_RETURN(shape, ReadBackboneShape(network.backbone_config));
  size.validation_rows = ValidationRows(size, shape, settings.compute);
  validation = Thinned(validation, size.validation_rows);
  options = PlanTraining(spec, network, size, shape, settings.compute);
  ASSIGN_OR_RETURN(const TrainingMemory memory,
                   EstimateTrainingMemory(network, options, size.positions, settings.compute));
  RETURN_IF_ERROR(CheckMemory(memory, settings.memory_bytes, settings.compute));
  return setup;
}

// Returns the weights.
absl::StatusOr<std::string> Train(const TrainingSetup& setup, const RowCodec& codec,
                                  const WorkerSettings& settings, TaskContext& context,
                                  v1::TrainingReport& report) {
  ASSIGN_OR_RETURN(auto trainer, Trainer::Create(setup.network, setup.options, setup.training,
                                                 setup.validation, settings.compute));
  ASSIGN_OR_RETURN(report,
                   RunTrainer(*trainer, setup.options, SlotNames(codec), settings, context));
  report.set_training_rows(setup.training.size());
  report.set_validation_rows(setup.validation.size());
  return trainer->Export();
}

// The new model's first rows. In the compact encoding they also calibrate it, before any
// temperature applies. The text encodings stay as uncorrected as the papers have them.
absl::StatusOr<std::vector<Record>> DrawTrial(std::string_view weights, int64_t rows,
                                              Compute compute, TaskContext& context,
                                              v1::ModelManifest& manifest) {
  if (!manifest.has_spelling()) {
    ASSIGN_OR_RETURN(const Model model, Model::Load(manifest.backbone_config(), weights, compute));
    return Calibrate(
        model.NewDecoder(), rows, [&] { return context.Tick(); }, *manifest.mutable_coding());
  }
  ASSIGN_OR_RETURN(const auto generator, LoadGenerator(manifest, weights, compute));
  const Draws draws = generator->NewDraws(/*seed=*/~uint64_t{0});
  const int64_t block_rows = std::min(rows, generator->plan.block_rows);
  BlockSampler sampler(generator->codec, /*guides=*/{}, block_rows, generator->NewSampler(draws));
  std::vector<Record> trial;
  for (int64_t row = 0; row < rows; row += block_rows) {
    RETURN_IF_ERROR(context.Tick());
    ASSIGN_OR_RETURN(const std::span<const Record> block, sampler.Sample({row, row + block_rows}));
    trial.insert(trial.end(), block.begin(), block.end());
  }
  return trial;
}

}  // namespace

absl::StatusOr<v1::TaskSuccess> RunTrainJob(const v1::TrainTask& task,
                                            const WorkerSettings& settings, TaskContext& context) {
  ASSIGN_OR_RETURN(const v1::TrainSpec spec, ApplyRecipe(task.spec()));
  const auto tick = [&] { return context.Tick(); };
  ASSIGN_OR_RETURN(Table table, ReadDataset(task.dataset(), context));
  RETURN_IF_ERROR(CheckLaterEvaluation(task, table, context));
  const RowSplit split = SplitRows(table, spec.seed());
  ASSIGN_OR_RETURN(PreparedTable input,
                   PrepareTable(std::move(table), spec.table(), ProfileEffort::kQuick, tick));

  const FittedCoding fitted = FitCoding(input);
  const RowCodec codec(fitted.coding);
  RETURN_IF_ERROR(Stratify(codec, task.sample()).status());
  CopyCounter copies(input.Views(), fitted.pieces, split.validation);
  RETURN_IF_ERROR(tick());

  ASSIGN_OR_RETURN(const BaseModel base,
                   OpenBaseModel(spec.base_model(), task.base_model_folder(), context));
  v1::ModelManifest manifest = Describe(spec, base, codec);
  ASSIGN_OR_RETURN(const TrainingSetup setup,
                   SetUp(spec, base, manifest.spelling(), codec, fitted, split, settings));
  manifest.set_backbone_config(setup.network.backbone_config);
  v1::Report report;
  *report.mutable_profile() = std::move(input.profile);
  ASSIGN_OR_RETURN(const std::string weights,
                   Train(setup, codec, settings, context, *report.mutable_training()));

  const SamplePlan sampling = PlanSampling(manifest, setup.shape, settings.compute);
  ASSIGN_OR_RETURN(const std::vector<Record> trial, DrawTrial(weights, sampling.calibration_rows,
                                                              settings.compute, context, manifest));
  for (const Record& row : trial) {
    copies.Observe(std::span(row.cells).first(fitted.coding.layout().columns_size()));
  }
  *manifest.mutable_coding()->mutable_copy_limit() = copies.Limit();

  return Publish(std::move(manifest), weights, report, sampling, context);
}

}  // namespace tabgen
