#include "worker/jobs/training_plan.h"

#include <algorithm>
#include <cmath>

#include "worker/engine/batch.h"

namespace tabgen {
namespace {

constexpr int64_t kMostValidations = 24;
// Training rows for each validation row, which holds validation to a tenth of the time.
constexpr int64_t kTrainingPerValidation = 4;
// In nats for each choice.
constexpr double kLeastGain = 0.0005;
// This many logits take the memory that a position does in a small backbone.
constexpr double kLogitsPerPosition = 512;

// How much to train, and how hard.
struct Budget {
  // Training ends after this many passes, or this many multiplications in their forward halves.
  double epochs = 0;
  double work = 0;
  // A batch is this times the square root of the rows, within `most_positions`, which bounds the
  // memory.
  double batch_factor = 0;
  double most_positions = 0;
  // Peak learning rates.
  double backbone_rate = 0;
  double embedding_rate = 0;
  double head_rate = 0;
  double weight_decay = 0;
};

Budget FromScratch(const BackboneShape& backbone) {
  return {.epochs = backbone.layers > 1 ? 22.0 : 30.0,
          .work = 4e12,
          .batch_factor = 2,
          .most_positions = 16384,
          .backbone_rate = 0.008,
          .embedding_rate = 0.008,
          .head_rate = 0.004,
          .weight_decay = 0.5};
}

Budget Pretrained(const NetworkOptions& network, Compute compute) {
  constexpr double kTabbysEpochs = 50;
  constexpr double kTabbysRate = 1e-4;
  // About five minutes of two cores, and as long without bf16 instructions at half the rows.
  const double work = compute.on_gpu() ? 2e15 : 4.5e13 * (compute.bf16 ? 2 : 1);
  const double most_positions = compute.on_gpu() ? 32768 : 3072;
  if (!network.spelled) {
    return {.epochs = 12,
            .work = work,
            .batch_factor = 0.8,
            .most_positions = most_positions,
            .backbone_rate = network.lora ? 0.002 : kTabbysRate,
            .embedding_rate = 0.004,
            .head_rate = 0.0008,
            .weight_decay = 0.1};
  }
  // Text starts from no knowledge of the table, not even of its shares, and so needs more steps.
  return {.epochs = kTabbysEpochs,
          .work = 4 * work,
          .batch_factor = 0.5,
          .most_positions = most_positions,
          .backbone_rate = network.lora ? 0.001 : kTabbysRate,
          .embedding_rate = kTabbysRate,
          .head_rate = kTabbysRate};
}

int64_t BatchRows(const TableSize& table, const Budget& budget) {
  // A row with long lists teaches as much as several flat ones.
  const double flat_share = std::min(1.0, static_cast<double>(table.slots) / table.choices);
  const int64_t rows = std::llround(
      budget.batch_factor * std::sqrt(static_cast<double>(table.training_rows) * flat_share));
  const double row_size = table.positions + table.item_symbols / kLogitsPerPosition;
  return std::max<int64_t>(1,
                           std::min(rows, static_cast<int64_t>(budget.most_positions / row_size)));
}

// A row's multiplications in a forward pass. A vocabulary's head can cost more than a small
// backbone.
double RowWork(const TableSize& table, const BackboneShape& backbone) {
  return table.positions * static_cast<double>(backbone.matrix_weights) +
         table.item_symbols * static_cast<double>(backbone.width);
}

// Over all passes, in whole batches.
int64_t RowsToTrainOn(const TableSize& table, const Budget& budget, const BackboneShape& backbone) {
  const double rows = std::min(budget.epochs * static_cast<double>(table.training_rows),
                               budget.work / RowWork(table, backbone));
  const int64_t batch_rows = BatchRows(table, budget);
  return batch_rows * std::llround(std::ceil(rows / static_cast<double>(batch_rows)));
}

std::vector<double> LearningRates(const v1::TrainSpec& spec, const Budget& budget) {
  const auto& listed = spec.method().learning_rates();
  if (!listed.empty()) return {listed.begin(), listed.end()};
  return {spec.learning_rate() > 0 ? spec.learning_rate() : budget.backbone_rate};
}

absl::Duration MaxTime(const v1::TrainSpec& spec) {
  const absl::Duration given =
      absl::Seconds(spec.max_time().seconds()) + absl::Nanoseconds(spec.max_time().nanos());
  return given > absl::ZeroDuration() ? given : absl::InfiniteDuration();
}

}  // namespace

TableSize SizeOf(const NetworkOptions& network, const Sequences& training,
                 const Sequences& validation) {
  TableSize size = {.training_rows = training.size(),
                    .validation_rows = validation.size(),
                    .slots = std::ssize(network.slots)};
  for (const Slot& slot : network.slots) size.numeric_slots += slot.ordered_symbols > 0;

  const Batcher batcher(network);
  for (int64_t row = 0; row < validation.size(); ++row) {
    size.longest = std::max(size.longest, batcher.Positions(validation[row]));
  }
  for (int64_t row = 0; row < training.size(); ++row) {
    const int64_t positions = batcher.Positions(training[row]);
    size.longest = std::max(size.longest, positions);
    size.positions += static_cast<double>(positions);
    size.choices += static_cast<double>(training[row].size());
    for (const Choice choice : training[row]) {
      const Slot& slot = network.slots[choice.slot];
      if (!slot.is_part) continue;
      ++size.items;
      size.item_symbols += static_cast<double>(slot.symbols.size());
    }
  }
  for (double* sum : {&size.choices, &size.items, &size.item_symbols, &size.positions}) {
    *sum /= static_cast<double>(training.size());
  }
  return size;
}

std::string NewBackbone(const TableSize& table) {
  const auto rows = static_cast<double>(table.training_rows);
  const bool is_large = rows >= 200'000 || rows * table.items >= 500'000;
  // One layer learns how categories go together. Numbers gain from a second, given the rows. So do
  // words and items, which depend both on those before them and on the rest of their row.
  const bool has_numbers = 2 * table.numeric_slots > table.slots && table.slots > 4;
  const bool is_deep = is_large || (rows >= 10'000 && has_numbers) || table.items >= 4;
  // In a long row most of the sampling time would go to reading keys and values.
  return SmallBackboneConfig(is_deep ? 2 : 1, is_large ? 96 : 64, table.longest,
                             /*shares_keys=*/table.positions > 96);
}

int64_t ValidationRows(const TableSize& table, const BackboneShape& backbone, Compute compute) {
  constexpr double kLeastRows = 32;
  // Enough for any flat table's held-out cells, in the compact encoding on distilgpt2.
  const double work = compute.on_gpu() ? 1e14 : 1.3e12;
  const double rows = std::max(kLeastRows, work / RowWork(table, backbone));
  return std::min(table.validation_rows, static_cast<int64_t>(rows));
}

TrainOptions PlanTraining(const v1::TrainSpec& spec, const NetworkOptions& network,
                          const TableSize& table, const BackboneShape& backbone, Compute compute) {
  const Budget budget =
      network.pretrained.empty() ? FromScratch(backbone) : Pretrained(network, compute);
  const int64_t rows = spec.epochs() > 0 ? spec.epochs() * table.training_rows
                                         : RowsToTrainOn(table, budget, backbone);
  const int64_t batch_rows = spec.batch_rows() > 0
                                 ? std::min<int64_t>(spec.batch_rows(), table.training_rows)
                                 : BatchRows(table, budget);
  const int64_t steps = (rows + batch_rows - 1) / batch_rows;
  return {
      .seed = spec.seed(),
      .steps = steps,
      .max_time = MaxTime(spec),
      .batch_rows = batch_rows,
      .learning_rates = LearningRates(spec, budget),
      .embedding_rate_factor = budget.embedding_rate / budget.backbone_rate,
      .head_rate_factor = budget.head_rate / budget.backbone_rate,
      .weight_decay = budget.weight_decay,
      .validate_every = 1 + std::max(steps / kMostValidations,
                                     kTrainingPerValidation * table.validation_rows / batch_rows),
      .least_gain = kLeastGain * table.choices,
      // The loss of a few hundred rows is too noisy to act on quickly.
      .patience = table.validation_rows < 500 ? 5 : 2};
}

}  // namespace tabgen
