#include "worker/engine/learner.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "c10/core/GradMode.h"

#include "worker/engine/safetensors.h"

namespace tabgen {
namespace {

// Validation keeps no activations, so its batches can be larger and share more prefixes.
constexpr int64_t kValidationBatchFactor = 4;
constexpr int64_t kSmallBackboneWeights = 1'000'000;
constexpr int64_t kLeastChoicesInPart = 128;

Dropout SeededDropout(double share, uint64_t seed, Compute compute) {
  if (share == 0) return {};
  at::Generator generator = at::globalContext().defaultGenerator(DeviceOf(compute)).clone();
  generator.set_current_seed(seed);
  return {share, generator};
}

}  // namespace

Learner::Learner(const Architecture& architecture, const NetworkOptions& network,
                 const TrainOptions& options, Batcher batcher, TensorMap weights, Compute compute)
    : compute_(compute),
      batch_rows_(options.batch_rows),
      dropout_(network.lora ? network.lora->dropout : 0),
      is_small_(!compute.on_gpu() && architecture.shape().matrix_weights <= kSmallBackboneWeights),
      linear_layers_(architecture.LinearLayers()),
      batcher_(std::move(batcher)),
      weights_(std::move(weights)),
      optimizer_(weights_, options),
      network_(architecture, weights_, compute) {}

Learner::Pass Learner::RunPart(const Sequences& sequences, std::span<const int64_t> rows,
                               std::optional<uint64_t> seed) const {
  const c10::AutoGradMode gradients(seed.has_value());
  const Dropout dropout = seed ? SeededDropout(dropout_, *seed + rows[0], compute_) : Dropout();
  const at::Tensor losses =
      network_.SlotLosses(batcher_.Make(sequences, rows, seed), dropout) / batch_rows_;
  return {losses.detach(), seed ? optimizer_.Gradient(losses.sum()) : at::Tensor()};
}

// A small network's operators are too short to share among threads, so each thread takes a part of
// the rows instead.
Learner::Pass Learner::SumOverParts(const Sequences& sequences, std::vector<int64_t> rows,
                                    std::optional<uint64_t> seed) const {
  if (!is_small_) return RunPart(sequences, rows, seed);
  // Rows that begin alike stay together.
  std::ranges::sort(rows, [&](int64_t a, int64_t b) {
    return std::ranges::lexicographical_compare(sequences[a], sequences[b], {}, &Choice::symbol,
                                                &Choice::symbol);
  });
  // Parts have about as many choices each, however the rows' lengths differ.
  std::vector<int64_t> choices_before = {0};
  for (const int64_t row : rows) {
    choices_before.push_back(choices_before.back() + std::ssize(sequences[row]));
  }
  const int64_t choices = choices_before.back();
  const int64_t count = std::clamp<int64_t>(choices / kLeastChoicesInPart, 1, ThreadCount());
  std::vector<int64_t> edges;
  for (int64_t i = 0; i <= count; ++i) {
    edges.push_back(std::ranges::lower_bound(choices_before, i * choices / count) -
                    choices_before.begin());
  }
  edges.erase(std::ranges::unique(edges).begin(), edges.end());

  std::vector<Pass> parts(edges.size() - 1);
  ForEachOnOwnThread(std::ssize(parts), [&](int64_t i) {
    parts[i] = RunPart(sequences, {rows.begin() + edges[i], rows.begin() + edges[i + 1]}, seed);
  });
  for (const Pass& part : std::span(parts).subspan(1)) {
    parts[0].losses += part.losses;
    if (seed) parts[0].gradient += part.gradient;
  }
  return parts[0];
}

template <typename Use>
auto Learner::With(const at::Tensor& weights, Use use) {
  const c10::NoGradGuard no_gradients;
  const at::Tensor current = optimizer_.weights().clone();
  optimizer_.weights().copy_(weights);
  auto result = use();
  optimizer_.weights().copy_(current);
  return result;
}

Learner::Pass Learner::Gradient(const Sequences& sequences, std::vector<int64_t> rows,
                                uint64_t seed) const {
  return SumOverParts(sequences, std::move(rows), seed);
}

at::Tensor Learner::Losses(const Sequences& sequences, const at::Tensor& weights) {
  return With(weights, [&] {
    const at::Tensor sums = weights.new_zeros({slot_count()});
    for (int64_t first = 0; first < sequences.size();) {
      std::vector<int64_t> rows(
          std::min(sequences.size() - first, kValidationBatchFactor * batch_rows_));
      std::iota(rows.begin(), rows.end(), first);
      first += std::ssize(rows);
      sums.add_(SumOverParts(sequences, std::move(rows), /*seed=*/{}).losses);
    }
    return sums * batch_rows_ / sequences.size();
  });
}

std::string Learner::Export(const at::Tensor& weights) {
  return With(weights, [&] {
    TensorMap merged = weights_;
    for (const LinearLayer& layer : linear_layers_) {
      for (const std::string& copy : CopiesOf(merged, layer.name)) {
        MergeLora(merged, copy, TypeOf(compute_));
      }
    }
    return WriteSafetensors({.tensors = merged});
  });
}

}  // namespace tabgen
