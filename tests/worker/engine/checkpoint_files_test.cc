// Reading safetensors files and Hugging Face checkpoints.

#include <array>
#include <fstream>

#include "nlohmann/json.hpp"

#include "tests/cached_model.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"
#include "tests/tiny_checkpoint.h"
#include "tests/worker/engine/engine_testing.h"
#include "worker/engine/backbone.h"
#include "worker/engine/backbone_weights.h"
#include "worker/engine/safetensors.h"

namespace tabgen {
namespace {

using absl::StatusCode;

std::string WithHeader(const std::string& header, size_t data_bytes) {
  std::string bytes(8, '\0');
  bytes[0] = static_cast<char>(header.size());
  return bytes + header + std::string(data_bytes, '\0');
}

TEST(SafetensorsTest, RoundTripsTypesShapesAndMetadata) {
  const TensorFile file = {{{"a", at::randn({3, 5}).t()},
                            {"b", at::randn({7}).to(at::kBFloat16)},
                            {"scalar", at::ones({})},
                            {"empty", at::zeros({0, 2})}},
                           {{"key", "value"}}};
  ASSERT_OK_AND_ASSIGN(const TensorFile read, ParseSafetensors(WriteSafetensors(file)));
  EXPECT_EQ(read.metadata, file.metadata);
  ASSERT_EQ(read.tensors.size(), file.tensors.size());
  for (const auto& [name, tensor] : file.tensors) EXPECT_TRUE(read.tensors.at(name).equal(tensor));
}

TEST(SafetensorsTest, RefusesAFileThatIsCutAnywhere) {
  const std::string bytes = WriteSafetensors({{{"a", at::ones({4})}}});
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THAT(ParseSafetensors(bytes.substr(0, size)),
                FailsWith(StatusCode::kDataLoss, "damaged"));
  }
}

TEST(SafetensorsTest, RefusesHeadersThatDoNotFitTheData) {
  for (const char* header : {
           R"([])",
           R"({"a":{"dtype":"F32","shape":[2]}})",
           R"({"a":{"dtype":"F32","shape":[3],"data_offsets":[0,8]}})",
           R"({"a":{"dtype":"F32","shape":[-2],"data_offsets":[0,8]}})",
           R"({"a":{"dtype":"F32","shape":[2],"data_offsets":[8,0]}})",
           R"({"a":{"dtype":"F32","shape":[4611686018427387904],"data_offsets":[0,0]}})",
       }) {
    EXPECT_THAT(ParseSafetensors(WithHeader(header, 8)),
                FailsWith(StatusCode::kDataLoss, "damaged"))
        << header;
  }
}

TEST(ArchitectureTest, NamesWhatItDoesNotSupport) {
  EXPECT_THAT(ParseArchitecture(R"({"model_type": "bert"})"),
              FailsWith(StatusCode::kUnimplemented, "\"bert\""));
  EXPECT_THAT(ParseArchitecture(R"({"model_type": "gpt2", "n_layer": 1})"),
              FailsWith(StatusCode::kInvalidArgument, "n_embd"));
  EXPECT_THAT(ParseArchitecture(R"({"model_type": "llama", "hidden_act": "silu", "hidden_size": 8,
      "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1,
      "max_position_embeddings": 8, "rope_scaling": {"rope_type": "yarn"}})"),
              FailsWith(StatusCode::kUnimplemented, "\"yarn\""));
  EXPECT_THAT(ParseArchitecture("not json"),
              FailsWith(StatusCode::kInvalidArgument, "config.json"));
}

TEST(ArchitectureTest, NamesAMisshapenTensor) {
  const TempFolder folder;
  WriteTinyCheckpoint(folder.path());
  ASSERT_OK_AND_ASSIGN(const auto gpt2,
                       ParseArchitecture(FileContents(folder.path() / "config.json")));
  const std::vector shards = {folder.path() / "model.safetensors"};
  EXPECT_OK(ReadPretrained(gpt2, shards));
  ASSERT_OK_AND_ASSIGN(TensorFile file, ReadSafetensors(shards[0]));
  file.tensors["h.1.mlp.c_fc.bias"] = at::zeros({3});
  std::ofstream(shards[0]) << WriteSafetensors(file);
  EXPECT_THAT(ReadPretrained(gpt2, shards),
              FailsWith(StatusCode::kInvalidArgument, "h.1.mlp.c_fc.bias"));
}

// Each of `positions` has a token and some of the logits after it, the greatest first. Checks them
// as training computes them, all at once, and as decoding does, one at a time through the cache.
void ExpectLogits(const std::string& config, std::span<const std::filesystem::path> shards,
                  const nlohmann::json& positions, double tolerance) {
  const Compute compute = TestCompute();
  ASSERT_OK_AND_ASSIGN(const Architecture architecture, ParseArchitecture(config));
  ASSERT_OK_AND_ASSIGN(PretrainedWeights weights, ReadPretrained(architecture, shards));
  for (auto& [name, tensor] : weights.backbone) tensor = tensor.to(DeviceOf(compute));
  const Backbone backbone(architecture, weights.backbone, compute);
  const auto run = [&](std::span<const int32_t> tokens, const PrefixTree& tree,
                       Attention& attention) {
    const at::Tensor inputs = weights.token_inputs.index_select(0, Indices(tokens, at::kCPU));
    return backbone.Forward(inputs.to(DeviceOf(compute), at::kFloat), tree, attention).cpu();
  };

  ASSERT_GT(positions.size(), 10);
  Batch batch = {.last_nodes = {Prefix::kNoParent}};
  CachedAttention cached(batch.tree);
  std::vector<int32_t> tokens;
  std::vector<at::Tensor> steps;
  for (const nlohmann::json& position : positions) {
    batch.last_nodes[0] = batch.tree.Add({.parent = batch.last_nodes[0]});
    tokens.push_back(position["token"]);
    steps.push_back(run(std::span(tokens).last(1), batch.tree, cached));
  }
  BatchAttention fastest(batch);
  BatchAttention plain(batch, Attention::Kernels::kPlain);
  for (const at::Tensor& hidden :
       {at::cat(steps), run(tokens, batch.tree, fastest), run(tokens, batch.tree, plain)}) {
    const at::Tensor logits = at::linear(hidden, weights.token_outputs.to(at::kFloat));
    for (int64_t i = 0; i < logits.size(0); ++i) {
      EXPECT_EQ(logits[i].argmax().item<int64_t>(), positions[i]["logits"][0][0]);
      for (const nlohmann::json& entry : positions[i]["logits"]) {
        ASSERT_NEAR(logits[i][entry[0].get<int64_t>()].item<double>(), entry[1].get<double>(),
                    tolerance);
      }
    }
  }
}

// Repeats the formula of make_logits_reference.py, and deals the tensors out to two shards.
std::vector<std::filesystem::path> WriteShards(const nlohmann::json& tensors,
                                               const TempFolder& folder) {
  std::array<TensorFile, 2> shards;
  for (size_t number = 0; number < tensors.size(); ++number) {
    const std::string name = tensors[number][0];
    const auto shape = tensors[number][1].get<std::vector<int64_t>>();
    const at::Tensor index = at::arange(c10::multiply_integers(shape), at::kDouble).view(shape);
    const double gain = shape.size() == 1 && name.ends_with("weight") ? 1 : 0;
    shards[number % 2].tensors[name] =
        (0.3 * at::sin(static_cast<double>(number) + 0.37 * index * index) + gain).to(at::kFloat);
  }
  return {folder.Write("first", WriteSafetensors(shards[0])),
          folder.Write("second", WriteSafetensors(shards[1]))};
}

TEST(ArchitectureTest, EachFamilyGivesTheLogitsOfTransformers) {
  const auto references = nlohmann::json::parse(FileContents("tests/reference/tiny_logits.json"));
  ASSERT_EQ(references.size(), 5);
  for (const nlohmann::json& reference : references) {
    SCOPED_TRACE(reference["name"].dump());
    const TempFolder folder;
    ExpectLogits(reference["config"].dump(), WriteShards(reference["tensors"], folder),
                 reference["positions"], 2e-4);
  }
}

using RealModelTest = testing::TestWithParam<const char*>;
INSTANTIATE_TEST_SUITE_P(Families, RealModelTest, RealModels());

TEST_P(RealModelTest, GivesTheLogitsOfTransformers) {
  const auto folder = CachedModel(GetParam());
  if (!folder) GTEST_SKIP() << GetParam() << " is not in the Hugging Face cache";
  ExpectLogits(FileContents(*folder / "config.json"), std::vector{*folder / "model.safetensors"},
               nlohmann::json::parse(ReferenceOf(GetParam(), "logits")), 2e-3);
}

}  // namespace
}  // namespace tabgen
