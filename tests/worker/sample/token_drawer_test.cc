// The text encodings, from a column's spelling to cells that are drawn token by token.

#include "worker/sample/token_drawer.h"

#include <cmath>
#include <map>

#include "absl/strings/str_cat.h"

#include "tests/status_testing.h"
#include "tests/temp_folder.h"
#include "tests/tiny_checkpoint.h"
#include "tests/worker/coded_table.h"
#include "worker/codec/spelling.h"

namespace tabgen {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pair;
using testing::UnorderedElementsAre;

// Finds all letters equally likely, and remembers what each node has read.
class ReadingDecoder final : public Decoder {
 public:
  explicit ReadingDecoder(const TokenTrie& trie) : trie_(trie), equal_(trie.tokens().size(), 1) {}

  std::span<const Prediction> Step(std::span<const Prefix> prefixes) override {
    ++steps;
    predictions_.clear();
    for (const Prefix prefix : prefixes) predictions_.push_back({Pass(prefix), equal_});
    return predictions_;
  }

  int32_t Pass(Prefix prefix) override {
    texts_.push_back(TextOf(prefix));
    return static_cast<int32_t>(texts_.size() - 1);
  }

  void Reset() override {}

  // In the tiny checkpoint, a token is a byte.
  std::string TextOf(Prefix prefix) const {
    if (prefix.parent == Prefix::kNoParent) return "";
    return texts_[prefix.parent] + static_cast<char>(trie_.tokens()[prefix.symbol]);
  }

  int steps = 0;

 private:
  const TokenTrie& trie_;
  std::vector<float> equal_;
  std::vector<std::string> texts_;
  std::vector<Prediction> predictions_;
};

class TokenDrawerTest : public testing::Test {
 protected:
  static constexpr int kDraws = 2048;

  // Half of the rows are "ab", a quarter "ac", and an eighth each "b" and "b,c".
  static v1::RowCoding Coding() {
    std::string csv = "x,y\n";
    for (int i = 0; i < 8; ++i) {
      for (const char* label : {"ab", "ab", "ab", "ab", "ac", "ac", "b", "\"b,c\""}) {
        absl::StrAppend(&csv, label, ",1\n");
      }
    }
    v1::TableSpec spec;
    spec.add_columns()->set_name("x");
    spec.mutable_columns(0)->set_type(v1::COLUMN_TYPE_CATEGORY);
    return CodeTable(csv, spec).coding;
  }

  v1::Spelling SpellingIn(v1::RowEncoding encoding) const {
    const TempFolder folder;
    WriteTinyCheckpoint(folder.path());
    return Spell(codec, Tokenizer::Load(folder.path() / "tokenizer.json").value(), encoding);
  }

  std::vector<std::string> TextsIn(v1::RowEncoding encoding) const {
    const TokenTrie trie(SpelledSlot(SpellingIn(encoding).slots(0)));
    std::vector<std::string> texts(column.coding().pieces_size());
    for (int32_t piece = 0; piece < std::ssize(texts); ++piece) {
      for (const int32_t letter : trie.Spell(piece)) {
        const int32_t token = trie.tokens()[letter];
        texts[piece] += token == kEndOfColumn ? "<EOC>" : std::string(1, static_cast<char>(token));
      }
    }
    return texts;
  }

  Allowed Only(std::initializer_list<const char*> labels) const {
    Stretches stretches;
    for (const char* label : labels) stretches.push_back(column.OfPiece(column.PieceOfText(label)));
    Allowed allowed;
    allowed.Reset(column.whole());
    allowed.Intersect(Unite(stretches));
    return allowed;
  }

  // The mean weight that each label gets in a draw.
  std::map<std::string, double> Draw(const Allowed& allowed, const Allowed* wanted = nullptr,
                                     bool real_first = false) {
    const TokenTrie trie(SpelledSlot(SpellingIn(v1::ROW_ENCODING_TEXT).slots(0)));
    auto owned = std::make_unique<ReadingDecoder>(trie);
    const ReadingDecoder& decoder = *owned;
    const Draws draws(/*seed=*/1, /*fields=*/1);
    TokenDrawer drawer(std::move(owned), {&trie, 1}, draws, real_first);
    std::vector<CellRequest> requests(kDraws,
                                      {.codec = &column, .allowed = &allowed, .wanted = wanted});
    for (int64_t row = 0; CellRequest& request : requests) request.key.row = row++;
    EXPECT_OK(drawer.Draw(requests));
    steps = decoder.steps;

    std::map<std::string, double> weights;
    for (const CellRequest& request : requests) {
      const std::string& label = column.coding().pieces(request.cell.piece).text();
      weights[label] += std::exp(request.log_weight) / kDraws;
      EXPECT_THAT(decoder.TextOf(request.prefix), testing::StartsWith(" x is " + label + ","));
    }
    return weights;
  }

  static auto Has(const char* label, double weight) {
    return Pair(label, DoubleNear(weight, 0.005));
  }

  const RowCodec codec{Coding()};
  const ColumnCodec& column = codec.columns()[0];
  int steps = 0;
};

TEST_F(TokenDrawerTest, SpellsCellsAsThePapersDo) {
  EXPECT_THAT(TextsIn(v1::ROW_ENCODING_TEXT),
              UnorderedElementsAre(" x is ab,", " x is ac,", " x is b,<EOC>", " x is b,c,"));
  EXPECT_THAT(
      TextsIn(v1::ROW_ENCODING_PLAIN),
      UnorderedElementsAre(" x is ab<EOC>", " x is ac<EOC>", " x is b<EOC>", " x is b,c<EOC>"));
  EXPECT_THAT(TextsIn(v1::ROW_ENCODING_ORDINAL),
              ElementsAre(" x is 0,", " x is 1,", " x is 2,", " x is 3,"));
}

TEST_F(TokenDrawerTest, TellsADamagedSpellingFromAWholeOne) {
  v1::Spelling spelling = SpellingIn(v1::ROW_ENCODING_TEXT);
  EXPECT_TRUE(SpellsAllOf(spelling, codec));
  spelling.mutable_slots(0)->set_lengths(0, 1000);
  EXPECT_FALSE(SpellsAllOf(spelling, codec));
  EXPECT_FALSE(SpellsAllOf({}, codec));
}

TEST_F(TokenDrawerTest, TakesAStepOfTheNetworkOnlyAtAFork) {
  EXPECT_THAT(Draw(Only({"ab", "ac", "b", "b,c"})),
              ElementsAre(Has("ab", 0.25), Has("ac", 0.25), Has("b", 0.25), Has("b,c", 0.25)));
  EXPECT_EQ(steps, 2);
  EXPECT_THAT(Draw(Only({"ac"})), ElementsAre(Has("ac", 1)));
  EXPECT_EQ(steps, 0);
}

TEST_F(TokenDrawerTest, APartlyAllowedBranchKeepsThatPartOfItsChance) {
  EXPECT_THAT(Draw(Only({"ac", "b", "b,c"})),
              ElementsAre(Has("ac", 0.25), Has("b", 0.375), Has("b,c", 0.375)));
}

TEST_F(TokenDrawerTest, WeighsEvidenceByItsChanceUnderTheModel) {
  const Allowed wanted = Only({"ab", "b"});
  EXPECT_THAT(Draw(Only({"ab", "ac", "b", "b,c"}), &wanted),
              ElementsAre(Has("ab", 0.25), Has("b", 0.25)));
}

TEST_F(TokenDrawerTest, TheFirstColumnCanFollowTheInput) {
  EXPECT_THAT(Draw(Only({"ab", "ac", "b", "b,c"}), /*wanted=*/nullptr, /*real_first=*/true),
              ElementsAre(Has("ab", 0.5), Has("ac", 0.25), Has("b", 0.125), Has("b,c", 0.125)));
  EXPECT_EQ(steps, 0);
}

}  // namespace
}  // namespace tabgen
