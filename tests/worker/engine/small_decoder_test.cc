// The decoder in 16-bit integers against the network that libtorch runs.

#include "worker/engine/small_decoder.h"

#include <algorithm>
#include <tuple>

#include "tests/worker/engine/engine_testing.h"
#include "worker/engine/network.h"
#include "worker/engine/prefix_pool.h"
#include "worker/engine/safetensors.h"
#include "worker/engine/small_network.h"
#include "worker/engine/trainer.h"

namespace tabgen {
namespace {

using Probabilities = std::vector<float>;

constexpr int64_t kRows = 70;
constexpr int64_t kLength = 12;

// The parameters are the width, whether the heads share their keys, and the temperature.
class SmallDecoderTest : public testing::TestWithParam<std::tuple<int64_t, bool, double>> {
 protected:
  void SetUp() override {
    if (!kernels::HasShortProducts()) GTEST_SKIP() << "the processor lacks AVX2";
    // Slots come in any order and repeat, so that a step has several and a later score counts.
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    for (int64_t i = 0; i < kRows; ++i) {
      std::vector<Choice> row(kLength);
      for (auto& [slot, symbol] : row) {
        slot = static_cast<int32_t>(random() % 3);
        symbol = static_cast<int32_t>(random() % options.slots[slot].symbols.size());
      }
      rows.Add(row);
    }
    const TrainOptions one_step = {.steps = 1, .batch_rows = 1, .learning_rates = {0.01}};
    const auto trainer = Trainer::Create(options, one_step, rows, rows, Compute()).value();
    weights = ParseSafetensors(trainer->Export()).value().tensors;
    at::manual_seed(1);
    for (auto& [name, tensor] : weights) tensor = tensor + 0.1 * at::randn_like(tensor);
  }

  static double temperature() { return std::get<2>(GetParam()); }

  std::unique_ptr<Decoder> NewDecoder() const {
    return NewSmallDecoder(MakeSmallNetwork(architecture, weights, temperature()));
  }

  // For each of the first `count` rows and each position, decoding the rows side by side.
  std::vector<Probabilities> Decode(Decoder& decoder, int64_t count) const {
    std::vector<Probabilities> all(count * kLength);
    std::vector<Prefix> prefixes(count);
    for (int64_t position = 0; position < kLength; ++position) {
      for (int64_t i = 0; i < count; ++i) prefixes[i].next_slot = rows[i][position].slot;
      for (int64_t i = 0; const auto [node, probabilities] : decoder.Step(prefixes)) {
        all[i * kLength + position].assign(probabilities.begin(), probabilities.end());
        prefixes[i] = {node, rows[i][position].symbol};
        ++i;
      }
    }
    return all;
  }

  NetworkOptions options = {.backbone_config = SmallBackboneConfig(
                                2, std::get<0>(GetParam()), kLength, std::get<1>(GetParam())),
                            .slots = ExampleSlots()};
  Architecture architecture = ParseArchitecture(options.backbone_config).value();
  Sequences rows;
  TensorMap weights;
};

INSTANTIATE_TEST_SUITE_P(, SmallDecoderTest,
                         testing::Values(std::tuple(64, false, 1.0), std::tuple(96, false, 1.0),
                                         std::tuple(96, true, 1.0), std::tuple(32, false, 0.7)));

TEST_P(SmallDecoderTest, PredictsAsTheNetworkDoes) {
  const std::vector<Probabilities> decoded = Decode(*NewDecoder(), kRows);
  const Network network(architecture, weights, Compute());
  const NodeStates outputs = network.EncodeTargets(WholeBatch(rows));
  for (int32_t slot = 0, target = 0; slot < 3; ++slot) {
    const at::Tensor expected = (network.layers().Logits(slot, outputs) / temperature()).softmax(1);
    for (int64_t i = 0; i < kRows * kLength; ++i) {
      if (rows[i / kLength][i % kLength].slot != slot) continue;
      ASSERT_TRUE(Close(at::tensor(decoded[i]), expected[target++], 5e-3)) << i;
    }
  }
}

TEST_P(SmallDecoderTest, APredictionDependsOnItsPrefixAlone) {
  const auto decoder = NewDecoder();
  const std::vector<Probabilities> among_many = Decode(*decoder, kRows);
  const std::vector<Probabilities> among_few = Decode(*NewDecoder(), 5);
  EXPECT_TRUE(std::equal(among_few.begin(), among_few.end(), among_many.begin()));
  // Now with the likely prefixes kept, and the others' nodes numbered anew.
  decoder->Reset();
  EXPECT_EQ(Decode(*decoder, 5), among_few);
  decoder->Reset();
  EXPECT_EQ(Decode(*decoder, kRows), among_many);
}

TEST(PrefixPoolTest, KeepsOnlyLikelyPrefixes) {
  PrefixPool pool(/*node_bytes=*/64);
  // Returns how many nodes had to be predicted.
  const auto run_block = [&] {
    size_t predicted = 0;
    const std::vector<float> probabilities = {1, 1e-6F};
    const auto step = [&](Prefix prefix) {
      pool.BeginStep();
      const int32_t node = pool.Add(prefix);
      EXPECT_EQ(pool.Add(prefix), node);
      if (!pool.new_nodes().empty()) pool.Predicted(node, probabilities);
      predicted += pool.new_nodes().size();
      return node;
    };
    pool.Reset();
    const int32_t root = step({});
    for (const int32_t symbol : {0, 1}) step({step({root, symbol}), 0});
    return predicted;
  };
  EXPECT_EQ(run_block(), 5);
  EXPECT_EQ(run_block(), 2);
}

TEST_P(SmallDecoderTest, LeavesANetworkWithExpertsToLibtorch) {
  CopyForEachSlot(weights, "h.1.mlp.c_fc", 3);
  EXPECT_EQ(MakeSmallNetwork(architecture, weights, temperature()), nullptr);
}

}  // namespace
}  // namespace tabgen
