#include "worker/codec/tokenizer.h"

#include <filesystem>
#include <string>
#include <vector>

#include "nlohmann/json.hpp"

#include "tests/cached_model.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using ::testing::ElementsAre;
using enum absl::StatusCode;

enum : int32_t { kBc = 256, kAb, kAa, kSpaceA, kAbc };

// A byte's id is its value, and the merged tokens follow.
Json TinyTokenizer() {
  Json vocabulary = {{"bc", kBc}, {"ab", kAb}, {"aa", kAa}, {"Ġa", kSpaceA}, {"abc", kAbc}};
  int hidden = 0;
  for (int byte = 0; byte < 256; ++byte) {
    const bool is_hidden = byte <= 32 || (byte >= 127 && byte <= 160) || byte == 173;
    const char32_t letter = is_hidden ? 256 + hidden++ : byte;
    vocabulary[fs::path(std::u32string(1, letter)).string()] = byte;
  }
  return {{"pre_tokenizer", {{"type", "ByteLevel"}}},
          {"model", {{"vocab", vocabulary}, {"merges", {"b c", "a b", "a a", "Ġ a", "a bc"}}}}};
}

absl::StatusOr<Tokenizer> Load(const Json& file) {
  return Tokenizer::Load(TempFolder().Write("tokenizer.json", file.dump()));
}

TEST(TokenizerTest, MergesByRankAndThenFromTheLeft) {
  ASSERT_OK_AND_ASSIGN(const Tokenizer tokenizer, Load(TinyTokenizer()));
  EXPECT_THAT(tokenizer.Encode("abc"), ElementsAre(kAbc));
  EXPECT_THAT(tokenizer.Encode("aab"), ElementsAre('a', kAb));
  EXPECT_THAT(tokenizer.Encode("aaa"), ElementsAre(kAa, 'a'));
  EXPECT_THAT(tokenizer.Encode("a  a"), ElementsAre('a', ' ', kSpaceA));
  EXPECT_THAT(tokenizer.Encode(""), ElementsAre());
}

TEST(TokenizerTest, KeepsBytesThatAreNotUtf8) {
  ASSERT_OK_AND_ASSIGN(const Tokenizer tokenizer, Load(TinyTokenizer()));
  EXPECT_THAT(tokenizer.Encode("\xFF"
                               "ab\xC3 a\xE2\x82"),
              ElementsAre(0xFF, kAb, 0xC3, kSpaceA, 0xE2, 0x82));
}

TEST(TokenizerTest, EncodesAVeryLongWord) {
  ASSERT_OK_AND_ASSIGN(const Tokenizer tokenizer, Load(TinyTokenizer()));
  EXPECT_TRUE(tokenizer.Encode(std::string(400'000, 'a')) == std::vector<int32_t>(200'000, kAa));
}

TEST(TokenizerTest, ReadsMergesAsPairsAndAddsAPrefixSpace) {
  Json file = TinyTokenizer();
  file["model"]["merges"] = Json::parse(R"([["Ġ", "a"]])");
  file["pre_tokenizer"]["add_prefix_space"] = true;
  ASSERT_OK_AND_ASSIGN(const Tokenizer tokenizer, Load(file));
  EXPECT_THAT(tokenizer.Encode("ab"), ElementsAre(kSpaceA, 'b'));
}

TEST(TokenizerTest, NamesWhatItCannotRead) {
  Json file = TinyTokenizer();
  file["model"]["merges"] = {"x y"};
  EXPECT_THAT(Load(file), FailsWith(kInvalidArgument, "'xy'"));
  file["model"]["type"] = "WordPiece";
  EXPECT_THAT(Load(file), FailsWith(kUnimplemented, "WordPiece"));
  const TempFolder folder;
  EXPECT_THAT(Tokenizer::Load(folder.Write("cut.json", "{\"mo")),
              FailsWith(kInvalidArgument, "cut.json"));
  EXPECT_THAT(Tokenizer::Load(folder.path() / "none.json"), FailsWith(kNotFound, "none.json"));
}

TEST(TokenizerTest, RefusesOtherKindsByName) {
  const auto with = [](const char* patch) {
    Json file = TinyTokenizer();
    file.merge_patch(Json::parse(patch));
    return Load(file);
  };
  EXPECT_THAT(with(R"({"model": {"byte_fallback": true}})"),
              FailsWith(kUnimplemented, "SentencePiece"));
  EXPECT_THAT(with(R"({"normalizer": {"type": "Lowercase"}})"),
              FailsWith(kUnimplemented, "Lowercase"));
  EXPECT_THAT(with(R"({"pre_tokenizer": {"type": "Metaspace"}})"),
              FailsWith(kUnimplemented, "Metaspace"));
  EXPECT_THAT(with(R"({"pre_tokenizer": {"type": "Sequence", "pretokenizers": [
                        {"type": "Split", "behavior": "Isolated", "pattern": {"Regex": "("}},
                        {"type": "ByteLevel"}]}})"),
              FailsWith(kInvalidArgument, "no regular expression"));
  EXPECT_THAT(with(R"({"model": {"vocab": {"a": -2}}})"), FailsWith(kInvalidArgument, "negative"));
}

void ExpectIds(const absl::StatusOr<Tokenizer>& tokenizer, const Json& examples) {
  ASSERT_OK(tokenizer);
  ASSERT_GT(examples.size(), 30);
  for (const Json& example : examples) {
    EXPECT_EQ(tokenizer->Encode(example["text"].get<std::string>()),
              example["ids"].get<std::vector<int32_t>>())
        << example["text"].dump();
  }
}

TEST(TokenizerTest, MatchesTransformersWithEachFamilysSteps) {
  const Json references = Json::parse(FileContents("tests/reference/tiny_tokens.json"));
  ASSERT_EQ(references.size(), 3);
  for (const Json& reference : references) {
    SCOPED_TRACE(reference["name"].dump());
    ExpectIds(Load(reference["file"]), reference["examples"]);
  }
}

using RealTokenizerTest = testing::TestWithParam<const char*>;
INSTANTIATE_TEST_SUITE_P(Families, RealTokenizerTest, RealModels());

TEST_P(RealTokenizerTest, MatchesTransformers) {
  const auto model = CachedModel(GetParam());
  if (!model) GTEST_SKIP() << GetParam() << " is not in the Hugging Face cache";
  ExpectIds(Tokenizer::Load(*model / "tokenizer.json"),
            Json::parse(ReferenceOf(GetParam(), "tokens")));
}

}  // namespace
}  // namespace tabgen
