#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "core/table_reader.h"
#include "tests/core/round_trip.h"
#include "tests/status_testing.h"

namespace tabgen {
namespace {

using testing::ElementsAre;

constexpr std::string_view kOrders =
    R"({"id":1,"at":[1.50,2],"who":{"name":"a","vip":true},"lines":[{"sku":"x","tags":["p","q"]}]}
{"id":2,"at":[1e3,4],"who":null,"note":"n\"\n","lines":[]}
{"id":3,"at":[0,null],"who":{"name":null},"lines":[{"sku":"y","tags":[]},{"sku":"x"}]}
)";

Table Read(std::string_view text, std::string_view name = "t.jsonl") {
  return ReadTable(std::string(text), name, {}).value();
}

auto Refused(std::string_view text) { return FailsWith(absl::StatusCode::kInvalidArgument, text); }

TEST(Json, FlattensObjectsTuplesAndArrays) {
  const Table table = Read(kOrders);
  EXPECT_THAT(ColumnLines(table),
              ElementsAre("id: 1 2 3", "at[0]: 1.50 1e3 0", "at[1]: 2 4 ~null", "who: {} ~null {}",
                          "who.name: a ~unreached ~null", "who.vip: true ~unreached ~absent",
                          "note: ~absent n\"\n ~absent", "lines: 1 0 2", "lines[].sku: x y x",
                          "lines[].tags: 2 0 ~absent", "lines[].tags[]: p q"));
  std::vector<v1::ColumnType> types(table.columns.size());
  std::ranges::transform(table.columns, types.begin(), &TextColumn::declared_type);
  EXPECT_THAT(types, ElementsAre(v1::COLUMN_TYPE_INTEGER, v1::COLUMN_TYPE_DECIMAL,
                                 v1::COLUMN_TYPE_INTEGER, v1::COLUMN_TYPE_OBJECT,
                                 v1::COLUMN_TYPE_UNSPECIFIED, v1::COLUMN_TYPE_BOOLEAN,
                                 v1::COLUMN_TYPE_UNSPECIFIED, v1::COLUMN_TYPE_ARRAY));
  EXPECT_EQ(table.columns[4].storage.parent(), "who");
  const Table& lines = *table.columns.back().items;
  EXPECT_THAT(lines.owners, ElementsAre(0, 2, 2));
  EXPECT_THAT(lines.columns.back().items->owners, ElementsAre(0, 0));
}

TEST(Json, KeepsMixedKindsAndOddKeysApart) {
  const std::string text = R"({"v":1,"u":"x","a.b":1,"a":{"b":2},"":{},"e":[]}
{"v":"1","u":{"k":1},"a.b":1,"a":{"b":2},"":{},"e":[]}
{"v":"n/a","u":[true,false],"a.b":1,"a":{"b":2},"":{},"e":[]}
)";
  const Table table = Read(text);
  EXPECT_THAT(ColumnLines(table),
              ElementsAre("v: 1 \"1\" n/a", "u: x ~absent ~absent", "u (array): ~absent ~absent 2",
                          "u[]: true false", "u (object): ~absent {} ~absent",
                          "u.k: ~unreached 1 ~unreached", "a.b: 1 1 1", "a.b_: 2 2 2",
                          "_: {} {} {}", "e: [] [] []"));
  EXPECT_EQ(WriteTable(table, "t.jsonl").value(), text);
}

TEST(Json, ReadsTheSameRecordsHoweverTheyWereSaved) {
  for (const char* text : {
           R"([{"a":1,"b":"}"},{"a":2,"b":"\\"}])",
           "\uFEFF[\r\n  {\r\n    \"a\": 1 ,\r\n \"b\": \"}\"\r\n "
           "},\n{\"\\u0061\":2,\"b\":\"\\\\\"},]",
           "\n{\"a\":1,\"b\":\"}\"}\n\n{\"b\":\"\\\\\",\"a\":2}",
           R"({"count":2,"rows":[{"a":1,"b":"}"},{"a":2,"b":"\\"}],"box":[1,2]})",
       }) {
    EXPECT_THAT(ColumnLines(Read(text, "t.json")), ElementsAre("a: 1 2", "b: } \\")) << text;
  }
}

TEST(Json, TakesKeysThatAreDataForAMap) {
  std::string text;
  for (int i = 0; i < 3000; ++i) {
    absl::StrAppend(&text, R"({"by":{"u)", i, R"(":{"n":1},"v)", i, R"(":{"n":2}}})", "\n");
  }
  const Table table = Read(text);
  ASSERT_EQ(table.columns.size(), 1);
  EXPECT_EQ(table.columns[0].items->columns[1].name, "by[].value.n");
  EXPECT_EQ(WriteTable(table, "t.jsonl", 1000).value(), text);

  // A key that is drawn twice is written once.
  table.columns[0].items->columns[0].codes[1] = 0;
  EXPECT_THAT(WriteTable(table, "t.jsonl", 3000).value(),
              testing::StartsWith("{\"by\":{\"u0\":{\"n\":1}}}\n"));
}

TEST(Json, GivesMoreRowsTheColumnsOfAKnownLayout) {
  const v1::TableLayout layout = DeclaredLayout(Read(kOrders));
  const std::string record = R"({"id":9,"who":{"name":"z"},"lines":[{"sku":"x","tags":["p"]}]})";
  for (const std::string& text : {"[" + record + "]", "{\"rows\":[" + record + "]}"}) {
    ASSERT_OK_AND_ASSIGN(const Table table, ReadTableLike(layout, text, "t.json", {}));
    EXPECT_THAT(ColumnLines(table),
                testing::IsSupersetOf({"at[1]: ~unreached", "who: {}", "who.vip: ~absent",
                                       "note: ~absent", "lines[].tags: 1", "lines[].tags[]: p"}));
  }
}

TEST(Json, WritesWhatIsLeftWhenColumnsAreDropped) {
  Table table = Read(kOrders);
  const auto drop = [](Table& from, std::string_view name) {
    ASSERT_EQ(std::erase_if(from.columns, [&](const auto& c) { return c.name == name; }), 1);
  };
  for (const char* name : {"at[0]", "who", "who.vip", "note"}) drop(table, name);
  drop(*table.columns.back().items, "lines[].tags");
  const std::string expected = R"({"id":1,"at":[2],"who":{"name":"a"},"lines":[{"sku":"x"}]}
{"id":2,"at":[4],"who":null,"lines":[]}
{"id":3,"at":[null],"who":{"name":null},"lines":[{"sku":"y"},{"sku":"x"}]}
)";
  EXPECT_EQ(WriteTable(table, "t.jsonl").value(), expected);
  const Table typed = Read(WriteTable(table, "t.parquet").value(), "t.parquet");
  EXPECT_EQ(WriteTable(typed, "t.jsonl").value(), expected);
}

TEST(Json, WritesCsvWithArraysAsText) {
  EXPECT_EQ(WriteTable(Read(kOrders), "t.csv").value(),
            R"(id,at[0],at[1],who,who.name,who.vip,note,lines
1,1.50,2,{},a,true,,"[{""sku"":""x"",""tags"":[""p"",""q""]}]"
2,1e3,4,,,,"n""
",[]
3,0,,{},,,,"[{""sku"":""y"",""tags"":[]},{""sku"":""x""}]"
)");
}

TEST(Json, ReadsStoredChunksBackIntoTheTable) {
  const Table table = Read(kOrders);
  const v1::TableLayout layout = DeclaredLayout(table);
  const std::vector<std::string> chunks = {WriteRowChunk(layout, ToTextCells(table, 0, 1)).value(),
                                           WriteRowChunk(layout, ToTextCells(table, 1, 3)).value()};
  ASSERT_OK_AND_ASSIGN(const Table read, ReadRowChunks(chunks));
  EXPECT_EQ(ColumnLines(read), ColumnLines(table));
  EXPECT_THAT(read.columns.back().items->owners, ElementsAre(0, 2, 2));

  std::vector<TextCells> surplus = ToTextCells(table, 0, 1);
  surplus.back().items = ToTextCells(table, 0, 3).back().items;
  EXPECT_THAT(WriteRowChunk(layout, surplus), Refused("a cell for each row and item"));
}

TEST(Json, NamesTheLineOfBadInput) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "the file has no rows"},
      {"[]", "the file has no rows"},
      {"{}\n{}", "the file has no columns"},
      {"{\"a\":1}\n[1,2]\n", "line 2 has \"[1,2]\" where a record belongs"},
      {"{\"a\":1}\n{\"a\":2\n{\"a\":3}", "line 2 starts a record that is not closed"},
      {"{\"a\":1}\n{\"a\":\"x}\n{\"a\":3}", "line 2 has a string that is not closed"},
      {"[{\"a\":1},\n{\"a\":\n01}]", "line 3 (record 2) has \"01\" where a JSON value belongs"},
      {"{\"a\":1}\n{'a':1}", "line 2 (record 2) is not JSON"},
      {R"({"a":[1})", "is not JSON"},
      {R"({"a":"\q"})", "is not JSON: a string has an unknown escape"},
      {R"({"a":1,"a":2})", "has the key \"a\" twice"},
      {"[{\"a\":1},\n", "line 1 ends inside the array"},
      {"[{\"a\":1}]\n[", "line 2 follows the array"},
      {R"({"a":"\ufdd0null"})", "column \"a\" holds the noncharacter"},
      {"{\"a\":" + std::string(100'000, '[') + "}", "is nested deeper than the limit of 32"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(ReadTable(text, "t.jsonl", {}), Refused(message)) << text.substr(0, 80);
  }
  EXPECT_THAT(ReadTable(R"({"a":{"0":1,"1":2}})", "t.json", {}), Refused("orient=\"records\""));
}

TEST(Json, KeepsToItsLimits) {
  const auto read = [](const ReadLimits& limits) {
    return ReadTable(std::string(kOrders), "t.jsonl", {}, limits);
  };
  EXPECT_OK(read({.rows = 3, .columns = 11, .cell_bytes = 4, .depth = 4}));
  EXPECT_THAT(read({.rows = 2}), Refused("line 3 is past the limit of 2 rows"));
  EXPECT_THAT(read({.columns = 10}), Refused("limit of 10 columns"));
  EXPECT_THAT(read({.columns = 2}), Refused("line 1 (record 1) is past the limit of 2 columns"));
  EXPECT_THAT(read({.cells = 20}), Refused("limit of 20 cells"));
  EXPECT_THAT(read({.cell_bytes = 3}), Refused("column \"at[0]\" has a cell longer"));
  EXPECT_THAT(read({.depth = 3}), Refused("limit of 3 levels"));
}

// Values that follow a shape, which the seed `shape` picks, and sometimes break out of it.
class RandomJson {
 public:
  explicit RandomJson(uint32_t seed) : random_(seed) {}

  std::string Object(uint32_t shape, int depth) {
    std::minstd_rand shaper(shape);
    std::vector<std::string> members = {"\"id\":0"};
    for (const char* key : {"a", "b", "a.b", "\\\"\u00E9"}) {
      const uint32_t inner = shaper() ^ shape;
      if (inner % 3 == 0 && OneIn(3)) continue;
      members.push_back(absl::StrCat("\"", key, "\":", Value(inner, depth)));
    }
    return absl::StrCat("{", absl::StrJoin(members, ","), "}");
  }

 private:
  bool OneIn(int n) { return random_() % n == 0; }

  std::string Value(uint32_t shape, int depth) {
    if (shape % 5 == 0 && OneIn(4)) return "null";
    const uint32_t kind =
        (shape % 7 == 0 && OneIn(2) ? random_() : shape / 8) % (depth > 0 ? 6 : 3);
    if (kind == 0) return Pick({"0", "-12", "1.50", "2E-7", "18446744073709551616"});
    if (kind == 1) return Pick({"true", "false"});
    if (kind == 2) return Pick({"\"\"", "\"1\"", "\"null\"", R"("\"x\"")", R"("\u0001\t\\")"});
    if (kind == 3) return Object(shape + 1, depth - 1);
    std::vector<std::string> items(kind == 4 ? 2 : random_() % 4);
    for (std::string& item : items) item = Value(shape / 3 + 1, kind == 4 ? 0 : depth - 1);
    return absl::StrCat("[", absl::StrJoin(items, ","), "]");
  }

  std::string Pick(const std::vector<std::string>& from) { return from[random_() % from.size()]; }

  std::mt19937 random_;
};

TEST(Json, RandomRecordsComeBackByteForByte) {
  for (uint32_t seed = 1; seed <= 150; ++seed) {
    RandomJson random(seed);
    std::string text;
    // Enough that every two keys meet in some object, which settles their order.
    for (int row = 0; row < 12; ++row) text += random.Object(seed * 7919, 3) + "\n";
    const Table table = Read(text);
    ASSERT_EQ(WriteTable(table, "t.jsonl", 5).value(), text) << "seed " << seed;
    ASSERT_EQ(ColumnLines(Read(WriteTable(table, "t.json.gz", 5).value(), "t.json.gz")),
              ColumnLines(table));
    ASSERT_OK_AND_ASSIGN(const std::string parquet, WriteTable(table, "t.parquet", 5));
    ASSERT_EQ(Read(parquet, "t.parquet").row_count(), 12) << "seed " << seed;
  }
}

}  // namespace
}  // namespace tabgen
