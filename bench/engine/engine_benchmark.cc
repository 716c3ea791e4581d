// Training and decoding speed, for a backbone of distilgpt2's shape with LoRA and for a small one.
// TABGEN_DEVICE and TABGEN_PRECISION choose the hardware, as they do for a worker.

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include "ATen/CPUGeneratorImpl.h"
#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"

#include "worker/engine/backbone_weights.h"
#include "worker/engine/model.h"
#include "worker/engine/safetensors.h"
#include "worker/engine/trainer.h"

namespace tabgen {
namespace {

// The slots' sizes, as in a census table: eight categories, then six numbers.
constexpr std::array kSymbols = {2, 2, 5, 6, 7, 9, 15, 16, 42, 72, 90, 94, 118, 256};
constexpr int kCategories = 8;
constexpr auto kDistilGpt2 =
    R"({"model_type": "gpt2", "n_layer": 6, "n_embd": 768, "n_head": 12, "n_positions": 1024})";

Compute ChosenCompute() {
  const auto variable = [](const char* name) {
    return std::getenv(name) != nullptr ? std::getenv(name) : "auto";
  };
  return ChooseCompute(variable("TABGEN_DEVICE"), variable("TABGEN_PRECISION")).value();
}

// Skewed, so that rows share their prefixes about as much as real ones do.
Sequences RandomRows(int64_t count) {
  std::mt19937 random(count);
  Sequences rows;
  std::vector<Choice> row(kSymbols.size());
  for (int64_t i = 0; i < count; ++i) {
    for (int32_t slot = 0; slot < std::ssize(row); ++slot) {
      std::geometric_distribution<int32_t> symbol(3.0 / (kSymbols[slot] + 3));
      row[slot] = {slot, symbol(random) % kSymbols[slot]};
    }
    rows.Add(row);
  }
  return rows;
}

class Setup {
 public:
  explicit Setup(bool lora) {
    network.backbone_config = lora ? kDistilGpt2 : SmallBackboneConfig(1, 64, kSymbols.size());
    for (const int size : kSymbols) {
      network.slots.push_back(
          {.symbols = std::vector<Symbol>(size, {.count = 100, .is_span = true}),
           .ordered_symbols = std::ssize(network.slots) < kCategories ? 0 : size});
    }
    if (!lora) return;
    // Speed does not depend on the weights' values.
    at::Generator generator = at::detail::createCPUGenerator(1);
    TensorMap weights = RandomWeights(ParseArchitecture(kDistilGpt2).value(), generator);
    weights["wte.weight"] = at::zeros({1, 768});
    network.pretrained = {checkpoint_};
    network.lora.emplace();
    std::ofstream(checkpoint_, std::ios::binary) << WriteSafetensors({weights});
  }
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;
  ~Setup() { std::filesystem::remove(checkpoint_, ignored_); }

  std::unique_ptr<Trainer> NewTrainer(int64_t batch_rows) const {
    constexpr int64_t kNever = 1'000'000;
    const TrainOptions options = {.steps = kNever,
                                  .batch_rows = batch_rows,
                                  .learning_rates = {1e-3},
                                  .validate_every = kNever};
    return Trainer::Create(network, options, rows, rows, compute).value();
  }

  Compute compute = ChosenCompute();
  Sequences rows = RandomRows(32768);
  NetworkOptions network;

 private:
  std::filesystem::path checkpoint_ =
      std::filesystem::temp_directory_path() / absl::StrCat("tabgen-bench-", getpid());
  std::error_code ignored_;
};

// The arguments say whether to use LoRA, and the rows in a batch.
void Train(benchmark::State& state) {
  const Setup setup(state.range(0) != 0);
  const auto trainer = setup.NewTrainer(state.range(1));
  const auto step = [&] {
    benchmark::DoNotOptimize(trainer->Step().ok() && trainer->RecentLoss() > 0);
  };
  step();
  while (state.KeepRunningBatch(state.range(1))) step();
  state.SetItemsProcessed(state.iterations());
  state.SetLabel(setup.compute.Name());
}

void Decode(benchmark::State& state) {
  const Setup setup(state.range(0) != 0);
  const auto decoder =
      Model::Load(setup.network.backbone_config, setup.NewTrainer(1)->Export(), setup.compute)
          .value()
          .NewDecoder();
  const auto block = [&] {
    decoder->Reset();
    std::vector<Prefix> prefixes(state.range(1));
    for (int32_t slot = 0; slot < std::ssize(kSymbols); ++slot) {
      const std::span<const Prediction> predictions = decoder->Step(prefixes);
      for (int64_t row = 0; row < std::ssize(prefixes); ++row) {
        prefixes[row] = {predictions[row].node, setup.rows[row][slot].symbol, slot + 1};
      }
    }
  };
  block();
  while (state.KeepRunningBatch(state.range(1))) block();
  state.SetItemsProcessed(state.iterations());
  state.SetLabel(setup.compute.Name());
}

// The batch and block sizes that the recipes choose on a CPU for some 25,000 rows.
BENCHMARK(Train)
    ->ArgNames({"lora", "rows"})
    ->Args({1, 128})
    ->Args({0, 320})
    ->UseRealTime()
    ->MinTime(3);
BENCHMARK(Decode)
    ->ArgNames({"lora", "rows"})
    ->Args({1, 512})
    ->Args({0, 1024})
    ->UseRealTime()
    ->MinTime(3);

}  // namespace
}  // namespace tabgen
