#include "worker/codec/tokenizer.h"

#include <filesystem>
#include <string>
#include <vector>

#include "nlohmann/json.hpp"

#include "tests/cached_distilgpt2.h"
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

TEST(TokenizerTest, MatchesTransformersOnDistilGpt2) {
  const auto model = CachedDistilGpt2();
  if (!model) GTEST_SKIP() << "distilbert/distilgpt2 is not in the Hugging Face cache";

  ASSERT_OK_AND_ASSIGN(const Tokenizer tokenizer, Tokenizer::Load(*model / "tokenizer.json"));
  for (const Json& example : Json::parse(FileContents("tests/reference/distilgpt2_tokens.json"))) {
    EXPECT_EQ(tokenizer.Encode(example["text"].get<std::string>()),
              example["ids"].get<std::vector<int32_t>>())
        << example["text"].dump();
  }
}

}  // namespace
}  // namespace tabgen
