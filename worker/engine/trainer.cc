#include "worker/engine/trainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "c10/core/GradMode.h"
#include "nlohmann/json.hpp"

#include "core/status_macros.h"
#include "worker/engine/initial_weights.h"
#include "worker/engine/learner.h"
#include "worker/engine/row_order.h"
#include "worker/engine/safetensors.h"

namespace tabgen {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SlotLosses, step, learning_rate, training, validation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Schedule, steps, seconds, stalls, cooling_since)

namespace {

// Stands for any loss that is not finite, which JSON cannot hold.
constexpr double kWorstLoss = 1e300;

// The part of a trainer's state that is not in tensors. A trial is the training with one rate.
struct Counters {
  int64_t trial = 0;
  Schedule schedule;
  int64_t steps_since_validation = 0;
  double trial_loss = kWorstLoss;
  // Over the trials before it.
  int64_t earlier_steps = 0;
  double earlier_seconds = 0;
  // Over all trials.
  SlotLosses best;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counters, trial, schedule, steps_since_validation, trial_loss,
                                   earlier_steps, earlier_seconds, best)

double TotalLoss(const SlotLosses& losses) {
  const double sum = std::reduce(losses.validation.begin(), losses.validation.end());
  return losses.step > 0 && std::isfinite(sum) ? sum : kWorstLoss;
}

std::vector<double> ToVector(const at::Tensor& tensor) {
  const at::Tensor host = tensor.to(at::kCPU, at::kDouble);
  return {host.const_data_ptr<double>(), host.const_data_ptr<double>() + host.numel()};
}

class NetworkTrainer final : public Trainer {
 public:
  NetworkTrainer(std::unique_ptr<Learner> learner, const TrainOptions& options,
                 const Sequences& training, const Sequences& validation)
      : options_(options),
        training_(training),
        validation_(validation),
        order_(training.size(), options),
        learner_(std::move(learner)),
        best_weights_(learner_->optimizer().weights().clone()),
        loss_sums_(best_weights_.new_zeros({learner_->slot_count()})),
        recent_loss_(best_weights_.new_zeros({})) {
    options_.max_time /= trials();
    if (trials() > 1) initial_weights_ = best_weights_.clone();
  }

  absl::StatusOr<std::optional<SlotLosses>> Step() override {
    const absl::Time start = absl::Now();
    if (trial_end()) StartNextTrial();
    Schedule& schedule = counters_.schedule;
    const auto [losses, gradient] =
        learner_->Gradient(training_, order_.RowsOf(schedule.steps), order_.SeedOf(schedule.steps));
    learner_->optimizer().Step(gradient, schedule.steps + 1, rate() * schedule.RateShare(options_));
    ++schedule.steps;

    loss_sums_ += losses;
    if (schedule.steps == 1) recent_loss_.copy_(losses.sum());
    recent_loss_.lerp_(losses.sum(), 0.1);
    schedule.seconds += absl::ToDoubleSeconds(absl::Now() - start);
    const bool is_due = ++counters_.steps_since_validation >= options_.validate_every;
    if (!is_due && !trial_end()) return std::nullopt;
    return Validate();
  }

  std::optional<TrainingEnd> end() const override {
    return is_last_trial() ? trial_end() : std::nullopt;
  }

  TrainingProgress progress() const override {
    const Schedule& schedule = counters_.schedule;
    return {.trial = counters_.trial,
            .steps = counters_.earlier_steps + schedule.steps,
            .planned_steps = counters_.earlier_steps +
                             (trials() - counters_.trial) * schedule.PlannedSteps(options_),
            .seconds = counters_.earlier_seconds + schedule.seconds};
  }

  double RecentLoss() const override { return recent_loss_.item<double>(); }
  const SlotLosses& best() const override { return counters_.best; }

  std::string Checkpoint() const override {
    return WriteSafetensors({State(), {{"counters", nlohmann::json(counters_).dump()}}});
  }

  absl::Status Restore(std::string_view checkpoint) override {
    ASSIGN_OR_RETURN(TensorFile saved, ParseSafetensors(checkpoint));
    const TensorMap state = State();
    const bool fits = std::ranges::all_of(state, [&](const auto& entry) {
      const at::Tensor tensor = Find(saved.tensors, entry.first);
      return tensor.defined() && tensor.sizes() == entry.second.sizes();
    });
    if (!fits) return absl::FailedPreconditionError("the checkpoint is of another network");
    counters_ = nlohmann::json::parse(saved.metadata.at("counters"));
    for (const auto& [name, tensor] : state) tensor.copy_(saved.tensors.at(name));
    return absl::OkStatus();
  }

  std::string Export() override { return learner_->Export(best_weights_); }

 private:
  int64_t trials() const { return std::ssize(options_.learning_rates); }
  bool is_last_trial() const { return counters_.trial + 1 == trials(); }
  double rate() const { return options_.learning_rates[counters_.trial]; }
  std::optional<TrainingEnd> trial_end() const { return counters_.schedule.End(options_); }

  void StartNextTrial() {
    const TrainingProgress so_far = progress();
    counters_ = {.trial = so_far.trial + 1,
                 .earlier_steps = so_far.steps,
                 .earlier_seconds = so_far.seconds,
                 .best = counters_.best};
    learner_->optimizer().Restart(initial_weights_);
  }

  absl::StatusOr<std::optional<SlotLosses>> Validate() {
    const absl::Time start = absl::Now();
    const at::Tensor& average = learner_->optimizer().average();
    SlotLosses losses = {.step = progress().steps,
                         .learning_rate = rate(),
                         .training = ToVector(loss_sums_ / counters_.steps_since_validation),
                         .validation = ToVector(learner_->Losses(validation_, average))};
    loss_sums_.zero_();
    counters_.steps_since_validation = 0;
    counters_.schedule.seconds += absl::ToDoubleSeconds(absl::Now() - start);

    const double loss = TotalLoss(losses);
    counters_.schedule.RecordValidation(counters_.trial_loss - loss, options_);
    counters_.trial_loss = std::min(counters_.trial_loss, loss);
    if (loss < TotalLoss(counters_.best)) {
      counters_.best = losses;
      best_weights_.copy_(average);
    }
    if (loss < kWorstLoss) return losses;
    if (counters_.best.step == 0 && is_last_trial()) {
      return absl::InvalidArgumentError("training diverged; use a lower learning rate");
    }
    return std::nullopt;
  }

  TensorMap State() const {
    TensorMap state = learner_->optimizer().State();
    state.insert({{"best", best_weights_}, {"loss_sums", loss_sums_}, {"loss", recent_loss_}});
    return state;
  }

  // With one trial's `max_time`.
  TrainOptions options_;
  const Sequences& training_;
  const Sequences& validation_;
  RowOrder order_;
  std::unique_ptr<Learner> learner_;
  Counters counters_;
  at::Tensor initial_weights_;
  at::Tensor best_weights_;
  at::Tensor loss_sums_;
  at::Tensor recent_loss_;
};

absl::Status CheckLengths(const Batcher& batcher, const Sequences& rows, int64_t context) {
  for (int64_t row = 0; row < rows.size(); ++row) {
    const int64_t positions = batcher.Positions(rows[row]);
    if (positions <= context) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("a row takes ", positions, " positions, but the base model has only ", context,
                     "; use fewer columns, or the recipe `fast`"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Trainer>> Trainer::Create(const NetworkOptions& network,
                                                         const TrainOptions& options,
                                                         const Sequences& training,
                                                         const Sequences& validation,
                                                         Compute compute) {
  ASSIGN_OR_RETURN(const Architecture architecture, ParseArchitecture(network.backbone_config));
  Batcher batcher(network);
  RETURN_IF_ERROR(CheckLengths(batcher, training, architecture.context));
  RETURN_IF_ERROR(CheckLengths(batcher, validation, architecture.context));
  ASSIGN_OR_RETURN(TensorMap weights,
                   InitialWeights(architecture, network, options, batcher, training, compute));
  return std::make_unique<NetworkTrainer>(
      std::make_unique<Learner>(architecture, network, options, std::move(batcher),
                                std::move(weights), compute),
      options, training, validation);
}

}  // namespace tabgen
