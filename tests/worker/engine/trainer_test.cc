#include "worker/engine/trainer.h"

#include <cmath>
#include <set>
#include <tuple>

#include "tests/status_testing.h"
#include "tests/temp_folder.h"
#include "tests/tiny_checkpoint.h"
#include "tests/worker/engine/engine_testing.h"
#include "worker/engine/backbone_config.h"
#include "worker/engine/model.h"

namespace tabgen {
namespace {

using absl::StatusCode;
using testing::DoubleNear;
using testing::Pointwise;

// The parameters say whether to use LoRA, and whether to use bf16.
class TrainerTest : public testing::TestWithParam<std::tuple<bool, bool>> {
 protected:
  TrainerTest() {
    if (!lora()) return;
    WriteTinyCheckpoint(folder.path());
    network.backbone_config = FileContents(folder.path() / "config.json");
    network.pretrained = {folder.path() / "model.safetensors"};
    network.lora.emplace();
  }

  static bool lora() { return std::get<0>(GetParam()); }
  static Compute compute() { return TestCompute(std::get<1>(GetParam())); }

  std::unique_ptr<Trainer> NewTrainer() const {
    return Trainer::Create(network, options, training, validation, compute()).value();
  }

  static void Finish(Trainer& trainer) {
    while (!trainer.end()) ASSERT_OK(trainer.Step());
  }

  // Each slot's loss on the validation rows, by cached decoding of all rows side by side.
  std::vector<double> DecodedLosses(Decoder& decoder) const {
    std::vector<double> losses(network.slots.size());
    std::vector<Prefix> reached(validation.size());
    for (size_t position = 0;; ++position) {
      std::vector<int64_t> rows;
      std::vector<Prefix> prefixes;
      for (int64_t row = 0; row < validation.size(); ++row) {
        if (position >= validation[row].size()) continue;
        rows.push_back(row);
        prefixes.push_back(reached[row]);
        prefixes.back().next_slot = validation[row][position].slot;
      }
      if (rows.empty()) return losses;
      const std::span<const Prediction> predictions = decoder.Step(prefixes);
      for (size_t i = 0; i < rows.size(); ++i) {
        const auto [slot, symbol] = validation[rows[i]][position];
        losses[slot] -= std::log(predictions[i].probabilities[symbol]) / validation.size();
        reached[rows[i]] = {predictions[i].node, symbol};
      }
    }
  }

  TempFolder folder;
  Sequences training = ExampleRows(2000, 1);
  Sequences validation = ExampleRows(300, 2);
  NetworkOptions network = {.backbone_config = SmallBackboneConfig(2, 32, 8),
                            .slots = ExampleSlots()};
  TrainOptions options = {
      .steps = 160, .batch_rows = 128, .learning_rates = {0.01}, .validate_every = 20};
};

INSTANTIATE_TEST_SUITE_P(LoraAndBf16, TrainerTest,
                         testing::Combine(testing::Bool(), testing::Bool()));

TEST_P(TrainerTest, LearnsTheTrueDistributionAndDecodesIt) {
  const auto trainer = NewTrainer();
  Finish(*trainer);
  // The entropies of the label, of the number given the label, and of the list's length.
  const std::vector<double> entropies = {std::log(3), std::log(8) * 2 / 3, std::log(3) / 3};
  EXPECT_THAT(trainer->best().validation, Pointwise(DoubleNear(0.1), entropies));

  ASSERT_OK_AND_ASSIGN(const Model model,
                       Model::Load(network.backbone_config, trainer->Export(), compute()));
  const auto decoder = model.NewDecoder();
  const std::vector<double> decoded = DecodedLosses(*decoder);
  EXPECT_THAT(decoded,
              Pointwise(DoubleNear(compute().bf16 ? 5e-3 : 1e-4), trainer->best().validation));
  decoder->Reset();
  EXPECT_EQ(DecodedLosses(*decoder), decoded);
}

TEST_P(TrainerTest, ResumesFromACheckpointAsIfNeverStopped) {
  options.steps = 40;
  const auto original = NewTrainer();
  while (original->progress().steps < 25) ASSERT_OK(original->Step());
  const auto resumed = NewTrainer();
  ASSERT_OK(resumed->Restore(original->Checkpoint()));
  EXPECT_EQ(resumed->progress().steps, 25);
  Finish(*original);
  Finish(*resumed);
  // A GPU sums gradients in no fixed order.
  const double tolerance = compute().on_gpu() ? 1e-2 : 0;
  EXPECT_THAT(resumed->best().training,
              Pointwise(DoubleNear(tolerance), original->best().training));
  EXPECT_THAT(resumed->best().validation,
              Pointwise(DoubleNear(tolerance), original->best().validation));
}

TEST_P(TrainerTest, StopsWhenHeldOutRowsGetWorseAndKeepsTheBestWeights) {
  training = ExampleRows(8, 1);
  options = {.steps = 1000, .batch_rows = 8, .learning_rates = {0.02}, .validate_every = 10};
  const auto trainer = NewTrainer();
  Finish(*trainer);
  EXPECT_EQ(trainer->end(), TrainingEnd::kConverged);
  EXPECT_LT(trainer->best().step, trainer->progress().steps - 20);
  ASSERT_OK_AND_ASSIGN(const Model model,
                       Model::Load(network.backbone_config, trainer->Export(), compute()));
  EXPECT_THAT(DecodedLosses(*model.NewDecoder()),
              Pointwise(DoubleNear(0.02), trainer->best().validation));
}

TEST_P(TrainerTest, ValidatesOnceEvenIfTimeRunsOutInTheFirstStep) {
  options.max_time = absl::Nanoseconds(1);
  const auto trainer = NewTrainer();
  Finish(*trainer);
  EXPECT_EQ(trainer->end(), TrainingEnd::kTime);
  EXPECT_EQ(trainer->best().step, 1);
}

TEST_P(TrainerTest, RefusesAnotherNetworksCheckpoint) {
  const std::string checkpoint = NewTrainer()->Checkpoint();
  network.slots[0].symbols.push_back({.count = 1});
  EXPECT_THAT(NewTrainer()->Restore(checkpoint),
              FailsWith(StatusCode::kFailedPrecondition, "another"));
}

TEST_P(TrainerTest, RefusesARowLongerThanTheContext) {
  training.Add(std::vector<Choice>(257, {2, 1}));
  EXPECT_THAT(Trainer::Create(network, options, training, validation, compute()),
              FailsWith(StatusCode::kInvalidArgument, "257 positions"));
}

TEST_P(TrainerTest, SaysSoWhenTrainingDiverges) {
  options.learning_rates = {1e20};
  const auto trainer = NewTrainer();
  absl::Status status;
  while (status.ok() && !trainer->end()) status = trainer->Step().status();
  EXPECT_THAT(status, FailsWith(StatusCode::kInvalidArgument, "lower learning rate"));
}

TEST_P(TrainerTest, KeepsTheLearningRateWithTheLowestHeldOutLoss) {
  options.steps = 20;
  const auto alone = NewTrainer();
  Finish(*alone);
  options.learning_rates = {1e20, 1e-6, 0.01, 1e-5};
  auto trainer = NewTrainer();
  while (trainer->progress().steps < 30) ASSERT_OK(trainer->Step());
  const std::string checkpoint = trainer->Checkpoint();
  trainer = NewTrainer();
  ASSERT_OK(trainer->Restore(checkpoint));
  Finish(*trainer);
  EXPECT_EQ(trainer->progress().steps, 80);
  EXPECT_EQ(trainer->best().learning_rate, 0.01);
  EXPECT_THAT(trainer->best().validation, Pointwise(DoubleNear(1e-2), alone->best().validation));
}

// Decoding passes forced tokens without a step, and training leaves them out of the last layer.
TEST_P(TrainerTest, ASpelledModelDecodesWithTheLossOfItsValidation) {
  if (!lora()) GTEST_SKIP() << "spelling needs a pretrained model";
  network.spelled = network.own_mlps = network.own_attention = true;
  for (Slot& slot : network.slots) slot.tokens = {100, 101, 102, 103, 104, 105};
  validation = ExampleRows(6, 2);
  options = {.steps = 10, .batch_rows = 6, .learning_rates = {0.01}, .validate_every = 10};
  const auto trainer = NewTrainer();
  Finish(*trainer);
  const auto decoder =
      Model::Load(network.backbone_config, trainer->Export(), compute()).value().NewDecoder();

  // Each slot's spellings fork once, at their last token, and all but those letters are forced.
  std::vector<double> losses(network.slots.size());
  for (int64_t row = 0; row < validation.size(); ++row) {
    Prefix prefix;
    for (const auto [slot, symbol] : validation[row]) {
      const TokenTrie trie(network.slots[slot]);
      const std::span<const int32_t> letters = trie.Spell(symbol);
      prefix.next_slot = slot;
      for (const int32_t letter : letters.first(letters.size() - 1)) {
        prefix = {decoder->Pass(prefix), letter, slot};
      }
      const Prediction prediction = decoder->Step({&prefix, 1}).front();
      double allowed = 0;
      for (const int32_t letter : trie.root().letters) allowed += prediction.probabilities[letter];
      losses[slot] -= std::log(prediction.probabilities[letters.back()] / allowed) / 6;
      prefix = {prediction.node, letters.back()};
    }
  }
  EXPECT_THAT(losses,
              Pointwise(DoubleNear(compute().bf16 ? 5e-2 : 1e-4), trainer->best().validation));
}

TEST(RivalsTest, TrainingAgainstRivalsLearnsAWholeVocabulary) {
  // A label, and then a word with a long-tailed rank. The word is even or odd as the label is.
  std::vector<double> weights(600);
  for (size_t rank = 0; rank < weights.size(); ++rank) weights[rank] = 1 / (1.0 + rank);
  std::discrete_distribution<int32_t> ranks(weights.begin(), weights.end());
  NetworkOptions network = {.backbone_config = SmallBackboneConfig(1, 32, 2),
                            .slots = {{.symbols = {{1}, {1}}}, {.is_part = true}}};
  double entropy = 0;
  for (const double share : ranks.probabilities()) {
    entropy -= share * std::log(share);
    network.slots[1].symbols.insert(network.slots[1].symbols.end(), 2, {std::llround(1e6 * share)});
  }
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto make_rows = [&](int32_t count) {
    Sequences rows;
    for (int32_t i = 0; i < count; ++i) {
      rows.Add(std::vector<Choice>{{0, i % 2}, {1, 2 * ranks(random) + i % 2}});
    }
    return rows;
  };
  const Sequences training = make_rows(50000);
  const Sequences validation = make_rows(10000);
  const std::vector<int64_t> first_row = {0};
  const size_t rivals =
      Batcher(network).Make(training, first_row, 1).targets[1].rivals.symbols.size();
  EXPECT_THAT(rivals, testing::AllOf(testing::Gt(200), testing::Lt(600)));

  const TrainOptions options = {
      .steps = 100, .batch_rows = 500, .learning_rates = {0.01}, .validate_every = 50};
  const auto trainer =
      Trainer::Create(network, options, training, validation, TestCompute()).value();
  while (!trainer->end()) ASSERT_OK(trainer->Step());
  // Ignoring the label would cost 0.69.
  EXPECT_NEAR(trainer->best().validation[1], entropy, 0.15);
  EXPECT_NEAR(trainer->best().training[1], entropy, 0.15);
}

TEST(BatcherTest, ShufflesARowsOwnCellsAndLeavesItsItemsLast) {
  const Batcher batcher({.slots = ExampleSlots(), .shuffled = true});
  const Sequences rows = ExampleRows(1, 1);
  std::set<std::vector<int32_t>> orders;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const std::vector<int32_t> slots = batcher.Make(rows, {{0}}, seed).tree.next_slots();
    orders.emplace(slots.begin(), slots.begin() + 3);
  }
  EXPECT_EQ(orders, (std::set<std::vector<int32_t>>{{0, 1, 2}, {1, 0, 2}}));
}

TEST(BatcherTest, PredictsOnlyWhereSpellingsFork) {
  const Slot slot = {.symbols = {{.tokens = {5, 6, 9}}, {.tokens = {5, 7, 9}}}, .tokens = {1, 2}};
  const Batcher batcher({.slots = {slot}, .spelled = true});
  Sequences rows;
  rows.Add({{{0, 1}}});
  const Batch batch = batcher.Make(rows, {{0}});
  EXPECT_EQ(batcher.Positions(rows[0]), 5);
  ASSERT_THAT(batch.targets[0].nodes, testing::ElementsAre(3));
  EXPECT_EQ(batcher.tries()[0].tokens()[batch.targets[0].symbols[0]], 7);
  EXPECT_EQ(batch.targets[0].options[0].size(), 2);
}

TEST(ComputeTest, NamesAnUnknownOrAbsentDevice) {
  EXPECT_THAT(ChooseCompute("tpu", "auto"), FailsWith(StatusCode::kInvalidArgument, "tpu"));
  EXPECT_THAT(ChooseCompute("cuda:99", "auto"),
              FailsWith(StatusCode::kFailedPrecondition, "cuda:99"));
  EXPECT_THAT(ChooseCompute("cpu", "fp8"), FailsWith(StatusCode::kInvalidArgument, "fp8"));
}

}  // namespace
}  // namespace tabgen
