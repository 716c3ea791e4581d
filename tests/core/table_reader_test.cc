#include "core/table_reader.h"

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "arrow/util/compression.h"

#include "tests/core/round_trip.h"
#include "tests/status_testing.h"

namespace tabgen {
namespace {

using Rows = std::vector<std::vector<std::string>>;
using std::string_literals::operator""s;

// The names, then the rows. An error becomes the only cell, so that a failure shows it.
Rows Read(const std::string& text, const v1::ReadOptions& options = {},
          std::string_view name = "t.csv") {
  const absl::StatusOr<Table> table = ReadTable(text, name, options);
  if (!table.ok()) return {{table.status().ToString()}};
  Rows rows(1 + table->row_count());
  for (const TextColumn& column : table->columns) {
    rows[0].push_back(column.name);
    for (size_t i = 0; i < column.codes.size(); ++i)
      rows[i + 1].push_back(column.values[column.codes[i]]);
  }
  return rows;
}

auto Refused(std::string_view text) { return FailsWith(absl::StatusCode::kInvalidArgument, text); }

std::string Gzip(const std::string& text) {
  const auto codec = arrow::util::Codec::Create(arrow::Compression::GZIP).ValueOrDie();
  const auto* input = reinterpret_cast<const uint8_t*>(text.data());
  std::string packed(codec->MaxCompressedLen(std::ssize(text), input), '\0');
  auto* output = reinterpret_cast<uint8_t*>(packed.data());
  packed.resize(codec->Compress(std::ssize(text), input, std::ssize(packed), output).ValueOrDie());
  return packed;
}

TEST(ReadTable, ReadsTheSameTableHoweverItWasSaved) {
  const Rows expected = {{"a", "b", "c"}, {"1", "x", "2"}, {"3", "y z", ""}};
  for (const char* text : {
           "a,b,c\n1,x,2\n3,y z,",
           "a;b;c\r\n1;x;2\r\n3;y z;\r\n",
           "a\tb\tc\r1\tx\t2\r3\ty z\t\r",
           "\uFEFFa|b|c\n1|x|2\n3|y z|\n",
           "\n\na,b,c\n\n1,x,2\n  \n,,\n3,y z,\n\n\n",
           " a , b , c \n 1 , \"x\" , 2\n3,  \"y z\",\"\"\n",
           "sep=:\na:b:c\n1:x:2\n3:y z:\n",
           "Sales\na,b,c\n1,x,2\n3,y z,\n",
           "Sales,,\n,,\na,b,c\n1,x,2\n3,y z,\n",
           "Sales, by region\n\na;b;c\n1;x;2\n3;y z;\n",
           "# made on Monday, by hand\na,b,c\n1,x,2\n3,y z,\n",
           "Sales,,\na,b,c\n1,x,2\n3,y z,\nTotal:,,2\n",
           ",Goods,\na,b,c\n1,x,2\n3,y z,\n",
           "a,b,c,\n1,x,2,\n3,y z,,\n",
       }) {
    EXPECT_EQ(Read(text), expected) << text;
  }
}

TEST(ReadTable, KeepsWhatStandsInsideQuotes) {
  EXPECT_EQ(Read("a,b\n\"x,\r\n\"\"y\"\"\",\" z \"\n5\" nail,\u02A4\n"),
            (Rows{{"a", "b"}, {"x,\r\n\"y\"", " z "}, {"5\" nail", "\u02A4"}}));
}

TEST(ReadTable, TellsDecimalCommasFromSeparators) {
  v1::ReadOptions options;
  options.set_no_header(true);
  EXPECT_EQ(Read("1,5;2,5\n3,5;4,5\n", options),
            (Rows{{"column_1", "column_2"}, {"1,5", "2,5"}, {"3,5", "4,5"}}));
  options.set_separator(",");
  EXPECT_EQ(Read("1,5;2,5\n", options)[1], (std::vector<std::string>{"1", "5;2", "5"}));
}

TEST(ReadTable, TakesABlankLineInASingleColumnAsACell) {
  EXPECT_EQ(Read("a\r\n1\r\n\r\n2\r\n\"\"\r\n\r\n\r\n"), (Rows{{"a"}, {"1"}, {""}, {"2"}, {""}}));
}

TEST(ReadTable, KeepsALastRowThatOnlyResemblesTotals) {
  EXPECT_EQ(Read("a,b\ntotal,1\npart,2\ntotal,3\n").size(), 4);
  EXPECT_EQ(Read("a,b,c\nBP,oil,1\nEni,oil,2\nTotal,oil,3\n").size(), 4);
}

TEST(ReadTable, NamesAnUnnamedColumn) {
  EXPECT_EQ(Read(",column_1\n0,x\n"), (Rows{{"column_1_", "column_1"}, {"0", "x"}}));
}

TEST(ReadTable, SharesOneDictionaryAcrossBlocks) {
  std::string text = "a,b\n";
  for (int i = 0; i < 70'000; ++i) absl::StrAppend(&text, i % 3, ",\"x\ny\"\n");
  ASSERT_OK_AND_ASSIGN(const Table table, ReadTable(text, "t", {}));
  EXPECT_EQ(table.row_count(), 70'000);
  EXPECT_THAT(table.columns[0].values, testing::ElementsAre("0", "1", "2"));
  EXPECT_THAT(ReadTable(text + "1\n", "t", {}), Refused("line 140002 has 1 cell"));
}

TEST(ReadTable, NamesTheLineOfBadInput) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "\"t.csv\": the file is empty"},
      {" \n,,\n", "the file is empty"},
      {"a,b\n\n", "line 1 is a header with no rows"},
      {"a,b\r\n\"x\r\ny\",2\r\n\r\n1,2,3\r\n", "line 5 has 3 cells where the table has 2"},
      {"a,b\n1,2,3\n4,5,6\n", "line 2 has 3 cells"},
      {"price\n1,5\n2,5\n", "line 2 has 2 cells"},
      {"a,b\n1,2\n3,\"x\n", "line 3 has a quote that is not closed"},
      {"a,b\n1,\"x\n2,\"y\"\n", "line 2 has a quote that is not closed"},
      {"a,b\n1,2\n3,caf\xE9\n",
       "line 3 is not UTF-8 text; name the file's encoding with --encoding"},
      {"a,b\n1,\uFDD0null\n", "line 2 holds the noncharacter"},
      {"a\0,\0b\0\n\0"s, "line 1 holds a NUL byte"},
      {"a\x1B,a\x1B\n1,2\n", R"(line 1 names two columns "a\033")"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(ReadTable(text, "t.csv", {}), Refused(message)) << text;
  }
}

TEST(ReadTable, RefusesBadOptions) {
  v1::ReadOptions options;
  options.set_separator("ab");
  EXPECT_THAT(ReadTable("a\n1\n", "t", options), Refused("cannot be the separator"));
  options.set_encoding("runes");
  EXPECT_THAT(ReadTable("a\n1\n", "t", options), Refused("\"runes\" is no known encoding"));
  options.set_date_order("ydm");
  EXPECT_THAT(ReadTable("a\n1\n", "t", options), Refused("cannot be the order of a date"));
  options.set_decimal_mark(";");
  EXPECT_THAT(ReadTable("a\n1\n", "t", options), Refused("cannot be the decimal mark"));
}

TEST(ReadTable, PassesOptionsOnToEveryTable) {
  v1::ReadOptions options;
  options.set_date_order("dmy");
  options.set_decimal_mark(",");
  EXPECT_EQ(ReadTable("a\n1\n", "t.csv", options)->dialect.date_order(), "dmy");
  ASSERT_OK_AND_ASSIGN(const Table table, ReadTable(R"({"a":[{"b":"1,5"}]})", "t.jsonl", options));
  EXPECT_EQ(table.columns[0].items->dialect.decimal_mark(), ",");
}

TEST(ReadTable, ConvertsFromTheEncodingThatIsNamed) {
  v1::ReadOptions options;
  options.set_encoding("windows-1252");
  EXPECT_EQ(Read("a\n\x80 caf\xE9\n", options), (Rows{{"a"}, {"\u20AC caf\u00E9"}}));
  EXPECT_THAT(ReadTable("a\n\x81\n", "t", options), Refused("line 2 is not \"windows-1252\""));
  options.set_encoding("utf-16");
  EXPECT_EQ(Read("\xFF\xFE"
                 "a\0\n\0\xAC\x20"s,
                 options),
            (Rows{{"a"}, {"\u20AC"}}));
}

TEST(ReadTable, RandomCellsComeBackFromDelimitedText) {
  const std::vector<std::string> pieces = {"a",  "1",  ",",    ";", "\t",
                                           "\"", "\n", "\r\n", " ", "\u00E9"};
  for (int seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Table table = ReadTable("a,b,c\n1,2,3\n", "t.csv", {}).value();
    for (int32_t row = 1; row < 8; ++row) {
      for (TextColumn& column : table.columns) {
        // A row of empty cells would be a blank one.
        std::string& cell = column.values.emplace_back(column.name == "b" ? "x" : "");
        while (random() % 4 != 0) cell += pieces[random() % pieces.size()];
        column.codes.push_back(row);
      }
    }
    for (const char* name : {"t.csv", "t.tsv.gz"}) {
      ASSERT_OK_AND_ASSIGN(const Table read, ReadTable(WriteTable(table, name).value(), name, {}));
      ASSERT_EQ(ColumnLines(read), ColumnLines(table)) << "seed " << seed;
    }
  }
}

TEST(ReadTable, LetsOnlyTheInputsOwnFormulasBeWritten) {
  Table table = ReadTable("a\n=1+1\n-ve\n", "t.csv", {}).value();
  TextColumn& column = table.columns[0];
  for (const char* cell : {"=1+2", "-vf", "@SUM(A1)", "-2+cmd|x", "-5 min", "+1 (555) 0", "@ada"}) {
    column.codes.push_back(std::ssize(column.values));
    column.values.emplace_back(cell);
  }
  EXPECT_EQ(WriteTable(table, "t.csv").value(),
            "a\n=1+1\n-ve\n'=1+2\n'-vf\n'@SUM(A1)\n'-2+cmd|x\n-5 min\n+1 (555) 0\n@ada\n");
}

TEST(ReadTable, KeepsToItsLimits) {
  const std::string text = "a,b\n1,2\n\n3,long\n";
  EXPECT_OK(ReadTable(text, "t", {}, {.bytes = 16, .rows = 2, .columns = 2, .cell_bytes = 4}));
  EXPECT_THAT(ReadTable(text, "t", {}, {.bytes = 15}), Refused("limit of 15 bytes"));
  EXPECT_THAT(ReadTable(text, "t", {}, {.rows = 1}), Refused("line 4 is past the limit of 1 rows"));
  EXPECT_THAT(ReadTable(text, "t", {}, {.columns = 1}), Refused("line 1 has 2 columns"));
  EXPECT_THAT(ReadTable(text, "t", {}, {.cells = 3}),
              Refused("line 4 is past the limit of 3 cells"));
  EXPECT_THAT(ReadTable(text, "t", {}, {.cell_bytes = 3}), Refused("line 4 has a cell longer"));
}

TEST(ReadTable, PicksTheFormatByName) {
  const std::string packed = Gzip("a\n1\n2\n");
  EXPECT_EQ(Read(packed, {}, "v1.2/T.TSV.GZ"), (Rows{{"a"}, {"1"}, {"2"}}));
  EXPECT_THAT(ReadTable(packed.substr(0, packed.size() - 9), "t.gz", {}),
              Refused("not whole gzip"));
  EXPECT_THAT(ReadTable(packed, "t.csv.gz", {}, {.bytes = 4}), Refused("limit of 4 bytes"));
  EXPECT_THAT(ReadTable("a\n1\n", "t.xlsx", {}), Refused("\".xlsx\" is not supported"));
  EXPECT_THAT(FileEncoder::ForName("rows"), Refused("end it in .parquet"));
  EXPECT_THAT(FileEncoder::ForName("t.parquet.gz"), Refused("cannot tell a format"));
}

}  // namespace
}  // namespace tabgen
