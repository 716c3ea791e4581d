#include "worker/jobs/training_loop.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "google/protobuf/util/time_util.h"
#include "spdlog/spdlog.h"

#include "core/status_macros.h"

namespace tabgen {
namespace {

// Reading the loss waits for the device, so it is not done on every step.
constexpr absl::Duration kProgressEvery = absl::Milliseconds(200);
// A large network's checkpoint is slow to write. Training goes on for this many times as long.
constexpr int kTrainingPerCheckpoint = 10;

google::protobuf::Duration ToProto(absl::Duration duration) {
  return google::protobuf::util::TimeUtil::MillisecondsToDuration(
      absl::ToInt64Milliseconds(duration));
}

v1::Validation ToProto(const SlotLosses& losses, const std::vector<std::string>& slot_names) {
  v1::Validation validation;
  validation.set_step(losses.step);
  for (size_t slot = 0; slot < slot_names.size(); ++slot) {
    v1::ColumnLoss& column = *validation.add_columns();
    column.set_column(slot_names[slot]);
    column.set_training(losses.training[slot]);
    column.set_validation(losses.validation[slot]);
    validation.set_training_loss(validation.training_loss() + column.training());
    validation.set_validation_loss(validation.validation_loss() + column.validation());
  }
  return validation;
}

v1::StopReason ToProto(TrainingEnd end) {
  switch (end) {
    case TrainingEnd::kSteps:
      return v1::STOP_REASON_STEPS;
    case TrainingEnd::kConverged:
      return v1::STOP_REASON_CONVERGED;
    case TrainingEnd::kTime:
      return v1::STOP_REASON_TIME;
  }
  return v1::STOP_REASON_UNSPECIFIED;
}

double RowsPerSecond(const TrainingProgress& done, const TrainOptions& options) {
  return static_cast<double>(done.steps * options.batch_rows) / done.seconds;
}

void UpdateProgress(const Trainer& trainer, const TrainOptions& options, v1::Progress& progress) {
  const TrainingProgress done = trainer.progress();
  progress.set_done(done.steps);
  progress.set_total(done.planned_steps);
  progress.set_loss(trainer.RecentLoss());
  progress.set_rows_per_second(RowsPerSecond(done, options));
  *progress.mutable_time_left() =
      ToProto(absl::Seconds(done.seconds) / done.steps * (done.planned_steps - done.steps));
  if (const std::vector<double>& rates = options.learning_rates; rates.size() > 1) {
    progress.set_detail(absl::StrCat("learning rate ", rates[done.trial], ", ", done.trial + 1,
                                     " of ", rates.size()));
  }
}

absl::Status Resume(Trainer& trainer, TaskContext& context) {
  const absl::StatusOr<std::string> checkpoint = context.Read(v1::OBJECT_ROLE_CHECKPOINT);
  if (absl::IsNotFound(checkpoint.status())) return absl::OkStatus();
  RETURN_IF_ERROR(checkpoint.status());
  // A checkpoint only saves time, so one that is unusable does not fail the job.
  if (const absl::Status restored = trainer.Restore(*checkpoint); restored.ok()) {
    spdlog::info("resumed from the checkpoint of step {}", trainer.progress().steps);
  } else {
    spdlog::warn("training starts over: {}", restored.message());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::TrainingReport> RunTrainer(Trainer& trainer, const TrainOptions& options,
                                              const std::vector<std::string>& slot_names,
                                              const WorkerSettings& settings,
                                              TaskContext& context) {
  RETURN_IF_ERROR(Resume(trainer, context));
  v1::Progress progress;
  progress.set_phase(v1::PHASE_TRAINING);
  progress.set_compute(settings.compute.Name());
  absl::Time next_progress = absl::InfinitePast();
  absl::Time next_checkpoint = absl::Now() + settings.checkpoint_every;

  while (!trainer.end()) {
    ASSIGN_OR_RETURN(const std::optional<SlotLosses> losses, trainer.Step());
    if (losses) {
      *progress.mutable_validation() = ToProto(*losses, slot_names);
      context.AddValidation(progress.validation());
    }
    if (losses || absl::Now() >= next_progress) {
      UpdateProgress(trainer, options, progress);
      context.SetProgress(progress);
      next_progress = absl::Now() + kProgressEvery;
    }
    const absl::Status go_on = context.Tick();
    if (absl::IsCancelled(go_on) || (go_on.ok() && absl::Now() >= next_checkpoint)) {
      const absl::Time start = absl::Now();
      RETURN_IF_ERROR(context.Write(v1::OBJECT_ROLE_CHECKPOINT, trainer.Checkpoint()));
      next_checkpoint = absl::Now() + std::max(settings.checkpoint_every,
                                               kTrainingPerCheckpoint * (absl::Now() - start));
    }
    RETURN_IF_ERROR(go_on);
  }

  v1::TrainingReport report;
  report.set_steps(trainer.progress().steps);
  *report.mutable_duration() = ToProto(absl::Seconds(trainer.progress().seconds));
  report.set_rows_per_second(RowsPerSecond(trainer.progress(), options));
  report.set_stop_reason(ToProto(*trainer.end()));
  *report.mutable_best() = ToProto(trainer.best(), slot_names);
  report.set_learning_rate(trainer.best().learning_rate);
  report.set_compute(progress.compute());
  return report;
}

}  // namespace tabgen
