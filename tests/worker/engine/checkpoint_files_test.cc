// Reading safetensors files and Hugging Face checkpoints.

#include "nlohmann/json.hpp"

#include "tests/cached_distilgpt2.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"
#include "tests/tiny_checkpoint.h"
#include "tests/worker/engine/engine_testing.h"
#include "worker/engine/backbone.h"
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
  EXPECT_THAT(ParseArchitecture("not json"),
              FailsWith(StatusCode::kInvalidArgument, "config.json"));
}

TEST(ArchitectureTest, NamesAMisshapenTensor) {
  const TempFolder folder;
  WriteTinyCheckpoint(folder.path());
  ASSERT_OK_AND_ASSIGN(const auto gpt2,
                       ParseArchitecture(FileContents(folder.path() / "config.json")));
  ASSERT_OK_AND_ASSIGN(TensorFile file, ReadSafetensors(folder.path() / "model.safetensors"));
  EXPECT_OK(gpt2->Import(file.tensors));
  file.tensors["h.1.mlp.c_fc.bias"] = at::zeros({3});
  EXPECT_THAT(gpt2->Import(file.tensors),
              FailsWith(StatusCode::kInvalidArgument, "h.1.mlp.c_fc.bias"));
}

TEST(ArchitectureTest, DistilGpt2GivesTheLogitsOfTransformers) {
  const auto folder = CachedDistilGpt2();
  if (!folder) GTEST_SKIP() << "distilbert/distilgpt2 is not in the Hugging Face cache";
  const Compute compute = TestCompute();
  const at::Device device = DeviceOf(compute);
  ASSERT_OK_AND_ASSIGN(const auto gpt2, ParseArchitecture(FileContents(*folder / "config.json")));
  ASSERT_OK_AND_ASSIGN(TensorFile file, ReadSafetensors(*folder / "model.safetensors"));
  for (auto& [name, tensor] : file.tensors) tensor = tensor.to(device);
  ASSERT_OK_AND_ASSIGN(const PretrainedWeights weights, gpt2->Import(file.tensors));
  const auto backbone = gpt2->Build(weights.backbone, compute);

  // One token at a time, through the cache.
  PrefixTree tree;
  CachedAttention attention(tree);
  int32_t node = Prefix::kNoParent;
  const auto positions =
      nlohmann::json::parse(FileContents("tests/reference/distilgpt2_logits.json"));
  ASSERT_GT(positions.size(), 10);
  for (const nlohmann::json& position : positions) {
    node = tree.Add({.parent = node});
    const at::Tensor hidden =
        backbone->Forward(weights.token_inputs[position["token"].get<int64_t>()].unsqueeze(0),
                          Indices({{node}}, device), attention);
    const at::Tensor logits = weights.token_outputs.mv(hidden[0]);
    EXPECT_EQ(logits.argmax().item<int64_t>(), position["logits"][0][0]);
    for (const nlohmann::json& entry : position["logits"]) {
      EXPECT_NEAR(logits[entry[0].get<int64_t>()].item<double>(), entry[1].get<double>(), 2e-3);
    }
  }
}

}  // namespace
}  // namespace tabgen
