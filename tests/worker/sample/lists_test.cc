// Tags, free text and arrays, from a file to sampled cells, without a model's help.

#include "worker/profile/lists.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"

#include "core/row_chunk.h"
#include "tests/status_testing.h"
#include "tests/worker/coded_table.h"
#include "tests/worker/sample/ignorant_decoder.h"

namespace tabgen {
namespace {

using testing::ElementsAre;

v1::TableSpec WithType(const std::string& name, v1::ColumnType type) {
  v1::TableSpec spec;
  v1::ColumnSpec& column = *spec.add_columns();
  column.set_name(name);
  column.set_type(type);
  return spec;
}

TEST(SplitWordsTest, KeepsAddressesAndNumbersWhole) {
  EXPECT_THAT(SplitWords("Don't mail a.b@c.org,  call +1 (555) 010-99 at 3.5 €: 東京."),
              ElementsAre(" Don't", " mail", " a.b@c.org", ",", " ", " call", " +1 (555) 010-99",
                          " at", " 3.5", " €", ":", " 東", "京", "."));
}

TEST(SplitWordsTest, LosesNoByte) {
  constexpr auto kParts = std::to_array<std::string_view>(
      {" ", "\n", "a", "7", "@", ".", "://", "(", "é", "語", "🙂", "'", "+", "-"});
  std::seed_seq seed = {1};
  std::mt19937 random(seed);
  for (int i = 0; i < 500; ++i) {
    std::string text;
    for (size_t left = random() % 20; left > 0; --left) text += kParts[random() % kParts.size()];
    ASSERT_EQ(absl::StrJoin(SplitWords(text), ""), " " + text);
  }
}

TEST(ListsTest, TagsKeepTheirFormatAndOrderAndNeverRepeat) {
  const std::string csv = RandomCsv("size,tags", 1000, [](const Below& below) {
    std::vector<std::string> tags;
    for (const char* tag : {"ash", "birch", "cedar", "elm", "fir", "oak", "pine", "yew"}) {
      if (below(3) == 0) tags.push_back(absl::StrCat("'", tag, "'"));
    }
    return absl::StrCat(below(9), ",\"[", absl::StrJoin(tags, ", "), "]\"");
  });
  ASSERT_OK_AND_ASSIGN(const auto rows, SampleIgnorantly(CodeTable(csv).coding, 500));
  size_t longest = 0;
  for (const TextRow& row : rows) {
    ASSERT_THAT(row[1], testing::MatchesRegex(R"(\[('[a-z]+'(, '[a-z]+')*)?\])"));
    const std::vector<std::string> tags =
        absl::StrSplit(row[1], absl::ByAnyChar("[', ]"), absl::SkipEmpty());
    ASSERT_EQ(std::ranges::adjacent_find(tags, std::greater_equal()), tags.end()) << row[1];
    longest = std::max(longest, tags.size());
  }
  EXPECT_GE(longest, 5);
}

TEST(ListsTest, AFewRecurringListsOfTagsKeepTheirRulesAndStillHideARareOne) {
  int row = 0;
  const std::string csv = RandomCsv("network,sources", 600, [&](const Below& below) -> std::string {
    if (++row == 1) return "north,|north|canary|";
    if (below(2) == 0) return "west,|west|";
    return below(2) == 0 ? "north,|north|" : "north,|north|west|";
  });
  const v1::RowCoding coding = CodeTable(csv).coding;
  ASSERT_EQ(coding.layout().columns(1).type(), v1::COLUMN_TYPE_TAGS);
  std::set<std::string> lines;
  for (const auto rows = SampleIgnorantly(coding, 500).value(); const TextRow& sampled : rows) {
    lines.insert(absl::StrJoin(sampled, ","));
  }
  EXPECT_THAT(lines, ElementsAre("north,|north|", "north,|north|west|", "west,|west|"));
}

TEST(ListsTest, RecurringListsOfAddressesAreStillInvented) {
  const std::string csv = RandomCsv("size,copied", 300, [](const Below& below) {
    return absl::StrCat(below(9), below(2) == 0 ? ",|ann@x.org|" : ",|bo@x.org|ann@x.org|");
  });
  for (const auto rows = SampleIgnorantly(CodeTable(csv).coding, 100).value();
       const TextRow& row : rows) {
    ASSERT_THAT(row[1], testing::Not(testing::HasSubstr("|ann@")));
  }
}

// With three words, a model that knows nothing would hit the input's runs all the time.
TEST(ListsTest, TextRepeatsNoRareTextAndNoRareRun) {
  std::vector<std::string> texts;
  const std::string csv = RandomCsv("note", 60, [&](const Below& below) {
    std::vector<std::string> words(4 + below(6));
    for (std::string& word : words) word = std::array{"red", "green", "blue"}[below(3)];
    return texts.emplace_back(absl::StrJoin(words, " "));
  });
  const auto count_repeats = [&](const v1::TableSpec& spec) {
    int repeats = 0;
    for (const auto rows = SampleIgnorantly(CodeTable(csv, spec).coding, 1000).value();
         const TextRow& row : rows) {
      EXPECT_THAT(row[0], testing::MatchesRegex("(red|green|blue)( (red|green|blue)){0,8}"));
      repeats += std::ranges::count(texts, row[0]) > 0;
      const std::vector<std::string> words = absl::StrSplit(row[0], ' ');
      for (size_t i = 0; i + kRunWords <= words.size(); ++i) {
        const std::string run = absl::StrJoin(std::span(words).subspan(i, kRunWords), " ");
        repeats += std::ranges::any_of(
            texts, [&](const auto& text) { return absl::StrContains(text, run); });
      }
    }
    return repeats;
  };
  v1::TableSpec spec = WithType("note", v1::COLUMN_TYPE_TEXT);
  EXPECT_EQ(count_repeats(spec), 0);
  spec.mutable_columns(0)->set_is_public(true);
  EXPECT_GT(count_repeats(spec), 50);
}

std::string OrdersJson() {
  return RandomCsv("", 600, [](const Below& below) {
    nlohmann::json order = {{"lines", nlohmann::json::array()}, {"shop", below(3)}};
    for (int left = below(4); left > 0; --left) {
      const int sku = below(6);
      order["lines"].push_back({{"price", 10 + 3 * (sku % 4)},
                                {"sizes", std::vector<int>(below(3), 38 + below(4))},
                                {"sku", std::string(1, static_cast<char>('a' + sku))}});
    }
    if (const int gift = below(3); gift > 0) {
      order["gift"] = gift == 1 ? nlohmann::json() : nlohmann::json({{"wrap", below(2) == 0}});
    }
    return order.dump();
  });
}

std::vector<nlohmann::json> SampleOrders(const v1::TableSpec& spec) {
  const RowCodec codec(CodeTable(OrdersJson(), spec, "orders.jsonl").coding);
  const auto cells = SampleCells(codec, std::make_unique<IgnorantDecoder>(codec), 300);
  const std::string lines =
      ConvertRowChunk(WriteRowChunk(codec.coding().layout(), cells.value()).value(),
                      {.format = v1::ROW_FORMAT_JSON_LINES})
          .value();
  std::vector<nlohmann::json> orders;
  for (const auto line : absl::StrSplit(lines, '\n', absl::SkipEmpty())) {
    orders.push_back(nlohmann::json::parse(line));
  }
  return orders;
}

TEST(ListsTest, RecordsHaveTheInputsStructureAndItemsKeepTheirOwnDependencies) {
  std::set<std::string> gifts;
  std::set<std::pair<size_t, size_t>> lengths;
  for (const nlohmann::json& order : SampleOrders({})) {
    gifts.insert(order.contains("gift") ? order["gift"].dump() : "absent");
    for (const nlohmann::json& line : order.at("lines")) {
      ASSERT_EQ(line.size(), 3);
      ASSERT_EQ(line.at("price"), 10 + 3 * ((line.at("sku").get<std::string>()[0] - 'a') % 4));
      lengths.emplace(order["lines"].size(), line.at("sizes").size());
    }
  }
  EXPECT_THAT(gifts, ElementsAre("absent", "null", R"({"wrap":false})", R"({"wrap":true})"));
  EXPECT_EQ(lengths.size(), 9);
}

TEST(ListsTest, OnlyAnObjectThatIsThereHasMembersInAnyOrder) {
  const std::string lines = RandomCsv("", 900, [](const Below& below) {
    nlohmann::json record = {{"trip", nullptr}};
    if (below(3) == 0) return record.dump();
    record["trip"] = {{"km", below(40)}, {"day", absl::StrCat("2024-03-", 10 + below(20))}};
    if (below(2) == 0) record["trip"]["car"] = {{"seats", 2 + below(5)}};
    return record.dump();
  });
  for (const v1::ColumnOrder order : {v1::COLUMN_ORDER_FD, v1::COLUMN_ORDER_PAFT}) {
    v1::TableSpec spec;
    spec.set_order(order);
    spec.set_disable_learned_facts(order == v1::COLUMN_ORDER_PAFT);
    const v1::RowCoding coding = CodeTable(lines, spec, "trips.jsonl").coding;
    const auto& columns = coding.layout().columns();
    ASSERT_EQ(columns.size(), 5);
    for (const auto rows = SampleIgnorantly(coding, 500).value(); const TextRow& row : rows) {
      for (int i = 1; i < columns.size(); ++i) {
        const auto object =
            std::ranges::find(columns, columns[i].storage().parent(), &v1::Column::name);
        ASSERT_EQ(row[i] == kUnreachedCell, row[object - columns.begin()] != kObjectCell);
      }
    }
  }
}

TEST(ListsTest, ASpecDropsObjectsAndItemsColumns) {
  v1::TableSpec spec;
  for (const char* name : {"gift", "lines[].price"}) {
    spec.add_columns()->set_name(name);
    spec.mutable_columns()->rbegin()->set_drop(true);
  }
  size_t lines = 0;
  for (const nlohmann::json& order : SampleOrders(spec)) {
    ASSERT_EQ(order.size(), 2) << order;
    for (const nlohmann::json& line : order.at("lines")) lines += line.size() == 2 ? 1 : 1000;
  }
  EXPECT_THAT(lines, testing::AllOf(testing::Gt(100), testing::Lt(1000)));

  spec.mutable_columns(0)->set_name("lines.price");
  EXPECT_THAT(PrepareTable(ReadTable(OrdersJson(), "a.jsonl", {}).value(), spec,
                           ProfileEffort::kQuick, absl::OkStatus),
              FailsWith(absl::StatusCode::kInvalidArgument, "\"lines.price\""));
}

}  // namespace
}  // namespace tabgen
