#include "worker/engine/trainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "c10/core/GradMode.h"
#include "nlohmann/json.hpp"

#include "core/status_macros.h"
#include "worker/engine/initial_weights.h"
#include "worker/engine/linear.h"
#include "worker/engine/network.h"
#include "worker/engine/optimizer.h"
#include "worker/engine/safetensors.h"

namespace tabgen {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SlotLosses, step, training, validation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Schedule, steps, seconds, stalls, cooling_since)

namespace {

// Validation keeps no activations, so its batches can be larger and share more prefixes.
constexpr int64_t kValidationBatchFactor = 4;
constexpr int64_t kSmallBackboneWeights = 1'000'000;
constexpr int64_t kLeastRowsInPart = 16;

// The part of a trainer's state that is not in tensors.
struct Counters {
  Schedule schedule;
  int64_t steps_since_validation = 0;
  SlotLosses best;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counters, schedule, steps_since_validation, best)

double Sum(const std::vector<double>& values) { return std::reduce(values.begin(), values.end()); }

std::vector<double> ToVector(const at::Tensor& tensor) {
  const at::Tensor host = tensor.to(at::kCPU, at::kDouble);
  return {host.const_data_ptr<double>(), host.const_data_ptr<double>() + host.numel()};
}

// Visits the rows in a new random order each epoch. A batch depends on the seed and the step alone.
class Shuffle {
 public:
  Shuffle(int64_t rows, const TrainOptions& options)
      : seed_(options.seed), batch_rows_(options.batch_rows), order_(rows) {}

  std::vector<int64_t> RowsOf(int64_t step) {
    std::vector<int64_t> rows;
    for (int64_t i = step * batch_rows_; i < (step + 1) * batch_rows_; ++i) {
      if (const int64_t epoch = i / std::ssize(order_); epoch != epoch_) {
        epoch_ = epoch;
        std::iota(order_.begin(), order_.end(), 0);
        std::seed_seq seeds = {seed_, seed_ >> 32, static_cast<uint64_t>(epoch)};
        std::ranges::shuffle(order_, std::mt19937_64(seeds));
      }
      rows.push_back(order_[i % std::ssize(order_)]);
    }
    return rows;
  }

 private:
  uint64_t seed_;
  int64_t batch_rows_;
  int64_t epoch_ = -1;
  std::vector<int64_t> order_;
};

class NetworkTrainer final : public Trainer {
 public:
  NetworkTrainer(const Architecture& architecture, TensorMap weights, const TrainOptions& options,
                 const Sequences& training, const Sequences& validation, Compute compute)
      : options_(options),
        compute_(compute),
        is_small_(!compute.on_gpu() &&
                  architecture.shape().matrix_weights <= kSmallBackboneWeights),
        training_(training),
        validation_(validation),
        linear_layers_(architecture.LinearLayers()),
        shuffle_(training.size(), options),
        weights_(std::move(weights)),
        optimizer_(weights_, options),
        network_(architecture, weights_, compute),
        best_weights_(optimizer_.weights().clone()),
        loss_sums_(best_weights_.new_zeros({network_.slot_count()})),
        recent_loss_(best_weights_.new_zeros({})) {}

  absl::StatusOr<std::optional<SlotLosses>> Step() override {
    const absl::Time start = absl::Now();
    Schedule& schedule = counters_.schedule;
    const auto [losses, gradient] =
        SumOverParts(training_, shuffle_.RowsOf(schedule.steps), /*differentiate=*/true);
    optimizer_.Step(gradient, schedule.steps + 1, schedule.RateShare(options_));
    ++schedule.steps;

    loss_sums_ += losses;
    recent_loss_.lerp_(losses.sum(), schedule.steps == 1 ? 1.0 : 0.1);
    schedule.seconds += absl::ToDoubleSeconds(absl::Now() - start);
    if (++counters_.steps_since_validation < options_.validate_every && !end()) return std::nullopt;
    return Validate();
  }

  std::optional<TrainingEnd> end() const override { return counters_.schedule.End(options_); }
  const Schedule& schedule() const override { return counters_.schedule; }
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

  std::string Export() override {
    return With(best_weights_, [&] {
      TensorMap weights = weights_;
      MergeLora(weights);
      for (const std::string& layer : linear_layers_) {
        at::Tensor& matrix = weights.at(layer + ".weight");
        matrix = matrix.to(TypeOf(compute_));
      }
      return WriteSafetensors({.tensors = weights});
    });
  }

 private:
  struct Pass {
    // [slots], divided by the rows in a training batch.
    at::Tensor losses;
    at::Tensor gradient;
  };

  Pass RunPart(const Sequences& sequences, std::span<const int64_t> rows,
               bool differentiate) const {
    const c10::AutoGradMode gradients(differentiate);
    const at::Tensor losses =
        network_.SlotLosses(Batch(sequences, rows, network_.slot_count())) / options_.batch_rows;
    return {losses.detach(), differentiate ? optimizer_.Gradient(losses.sum()) : at::Tensor()};
  }

  // A small network's operators are too short to share among threads, so each thread takes a part
  // of the rows instead.
  Pass SumOverParts(const Sequences& sequences, std::vector<int64_t> rows,
                    bool differentiate) const {
    const int64_t count = std::ssize(rows);
    if (!is_small_) return RunPart(sequences, rows, differentiate);
    std::vector<Pass> parts(std::clamp<int64_t>(count / kLeastRowsInPart, 1, ThreadCount()));
    // Rows that begin alike stay together.
    std::ranges::sort(rows, [&](int64_t a, int64_t b) {
      return std::ranges::lexicographical_compare(sequences[a], sequences[b], {}, &Choice::symbol,
                                                  &Choice::symbol);
    });
    ForEachOnOwnThread(std::ssize(parts), [&](int64_t i) {
      const auto edge = [&](int64_t part) {
        return rows.begin() + part * count / std::ssize(parts);
      };
      parts[i] = RunPart(sequences, {edge(i), edge(i + 1)}, differentiate);
    });
    for (const Pass& part : std::span(parts).subspan(1)) {
      parts[0].losses += part.losses;
      if (differentiate) parts[0].gradient += part.gradient;
    }
    return parts[0];
  }

  // Calls `use` while the network has the given flat weights.
  template <typename Use>
  std::invoke_result_t<Use> With(const at::Tensor& weights, Use use) {
    const c10::NoGradGuard no_gradients;
    const at::Tensor current = optimizer_.weights().clone();
    optimizer_.weights().copy_(weights);
    auto result = use();
    optimizer_.weights().copy_(current);
    return result;
  }

  std::vector<double> ValidationLosses() const {
    std::vector<int64_t> rows(validation_.size());
    std::iota(rows.begin(), rows.end(), 0);
    at::Tensor sums = at::zeros_like(loss_sums_);
    for (std::span<const int64_t> rest = rows; !rest.empty();) {
      const auto count = std::min(std::ssize(rest), kValidationBatchFactor * options_.batch_rows);
      sums +=
          SumOverParts(validation_, {rest.begin(), rest.begin() + count}, /*differentiate=*/false)
              .losses;
      rest = rest.subspan(count);
    }
    return ToVector(sums * options_.batch_rows / validation_.size());
  }

  absl::StatusOr<std::optional<SlotLosses>> Validate() {
    const absl::Time start = absl::Now();
    SlotLosses losses = {
        .step = counters_.schedule.steps,
        .training = ToVector(loss_sums_ / counters_.steps_since_validation),
        .validation = With(optimizer_.average(), [&] { return ValidationLosses(); })};
    loss_sums_.zero_();
    counters_.steps_since_validation = 0;
    counters_.schedule.seconds += absl::ToDoubleSeconds(absl::Now() - start);

    const bool is_first = counters_.best.step == 0;
    if (is_first && !std::isfinite(Sum(losses.validation))) {
      return absl::InvalidArgumentError("training diverged; use a lower learning rate");
    }
    const double gain =
        is_first ? INFINITY : Sum(counters_.best.validation) - Sum(losses.validation);
    counters_.schedule.RecordValidation(gain, options_);
    if (gain > 0) {
      counters_.best = losses;
      best_weights_.copy_(optimizer_.average());
    }
    return losses;
  }

  TensorMap State() const {
    TensorMap state = optimizer_.State();
    state.insert({{"best", best_weights_}, {"loss_sums", loss_sums_}, {"loss", recent_loss_}});
    return state;
  }

  TrainOptions options_;
  Compute compute_;
  bool is_small_;
  const Sequences& training_;
  const Sequences& validation_;
  std::vector<std::string> linear_layers_;
  Shuffle shuffle_;
  TensorMap weights_;
  Optimizer optimizer_;
  Network network_;
  Counters counters_;
  at::Tensor best_weights_;
  at::Tensor loss_sums_;
  at::Tensor recent_loss_;
};

absl::Status CheckLengths(const Sequences& rows, int64_t context) {
  for (int64_t row = 0; row < rows.size(); ++row) {
    if (std::ssize(rows[row]) <= context) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("a row takes ", rows[row].size(), " positions, but the base model has only ",
                     context, "; use fewer columns, or the recipe `fast`"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Trainer>> Trainer::Create(const NetworkOptions& network,
                                                         const TrainOptions& options,
                                                         const Sequences& training,
                                                         const Sequences& validation,
                                                         Compute compute) {
  ASSIGN_OR_RETURN(const auto architecture, ParseArchitecture(network.backbone_config));
  RETURN_IF_ERROR(CheckLengths(training, architecture->shape().context));
  RETURN_IF_ERROR(CheckLengths(validation, architecture->shape().context));
  const Batch example(training, Shuffle(training.size(), options).RowsOf(0),
                      std::ssize(network.slots));
  ASSIGN_OR_RETURN(TensorMap weights, InitialWeights(*architecture, network, training, example,
                                                     options.seed, compute));
  return std::make_unique<NetworkTrainer>(*architecture, std::move(weights), options, training,
                                          validation, compute);
}

}  // namespace tabgen
