// Cells of every type come back as they were written, from a file through its coding to new cells.

#include <algorithm>
#include <format>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"

#include "core/cell_format.h"
#include "tests/status_testing.h"
#include "tests/worker/coded_table.h"
#include "tests/worker/sample/ignorant_decoder.h"

namespace tabgen {
namespace {

using testing::MatchesRegex;

struct Kind {
  const char* name;
  v1::ColumnType type;
  // Of all cells that are not missing.
  const char* pattern;
  std::string (*cell)(const Below&);
};

std::string Pick(const Below& below, const std::vector<std::string>& texts) {
  return texts[below(static_cast<int>(texts.size()))];
}

std::string Time(const Below& below, const char* pattern) {
  return absl::FormatTime(
      pattern, absl::FromUnixMillis(1'600'000'000'000 + int64_t{below(90'000'000)} * 1001),
      absl::FixedTimeZone(19'800));
}

const std::vector<Kind>& Kinds() {
  using enum v1::ColumnType;
  static const std::vector<Kind> kinds = {
      {"zip", COLUMN_TYPE_CATEGORY, "0[0-9]{4}",
       [](const Below& below) { return std::format("{:05}", 2100 + below(30)); }},
      {"continent", COLUMN_TYPE_CATEGORY, "NA|None|EU|x, \"y\" is z",
       [](const Below& below) { return Pick(below, {"NA", "None", "EU", R"(x, ""y"" is z)"}); }},
      {"count", COLUMN_TYPE_INTEGER, "-?[0-9]+",
       [](const Below& below) { return absl::StrCat(below(900) - 100); }},
      {"huge", COLUMN_TYPE_INTEGER, "9223372036854775[0-7][0-9]{2}",
       [](const Below& below) { return absl::StrCat(9'223'372'036'854'775'000 + below(90) * 7); }},
      {"length", COLUMN_TYPE_INTEGER, "[0-9]+ min",
       [](const Below& below) { return absl::StrCat(2 + below(500), " min"); }},
      {"price", COLUMN_TYPE_DECIMAL, R"(\$([0-9],[0-9]{3}|[0-9]{1,3})\.[0-9]{2})",
       [](const Below& below) {
         return std::format("${},{:03}.{:02}", 1 + below(3), below(1000), 5 * below(20));
       }},
      {"mass", COLUMN_TYPE_DECIMAL, R"([1-9]\.[0-9]{2}E-0[3-6])",
       [](const Below& below) { return std::format("{:.2E}", (1 + below(9000)) * 1e-6); }},
      {"paid", COLUMN_TYPE_BOOLEAN, "Yes|No",
       [](const Below& below) { return Pick(below, {"Yes", "No"}); }},
      {"day", COLUMN_TYPE_DATETIME, R"([0-3][0-9]\.[01][0-9]\.202[0-3])",
       [](const Below& below) { return Time(below, "%d.%m.%Y"); }},
      {"at", COLUMN_TYPE_DATETIME, R"(202[0-3]-[0-9-]{5}T[0-9:]{8}\.[0-9]{3}\+05:30)",
       [](const Below& below) { return Time(below, "%Y-%m-%dT%H:%M:%E3S%Ez"); }},
      {"clock", COLUMN_TYPE_DATETIME, "[01][0-9]:[0-5][0-9] [AP]M",
       [](const Below& below) { return Time(below, "%I:%M %p"); }},
      {"order_id", COLUMN_TYPE_IDENTIFIER, "AB-[0-9]{7}",
       [](const Below& below) { return std::format("AB-{:07}", below(10'000'000)); }},
      {"email", COLUMN_TYPE_EMAIL, R"([a-z.]+[0-9]*@example\.org)",
       [](const Below& below) { return absl::StrCat("anna", below(100'000), "@example.org"); }},
      {"phone", COLUMN_TYPE_PHONE, R"(\([0-9]{3}\) [0-9]{3}-[0-9]{4})",
       [](const Below& below) {
         return std::format("({}) 555-{:04}", 200 + below(700), below(9999));
       }},
      {"card", COLUMN_TYPE_CARD, "[0-9]{4}( [0-9]{4}){3}",
       [](const Below& below) {
         return std::format("4111 {:04} {:04} {:04}", below(9999), below(9999), below(9999));
       }},
      {"full_name", COLUMN_TYPE_NAME, "[A-Z][a-z]+ [A-Z][a-z]+",
       [](const Below& below) {
         return Pick(below, {"Anna ", "David ", "Maria "}) +
                Pick(below, {"Berg", "Costa", "Novak"});
       }},
      {"tags", COLUMN_TYPE_TAGS, "[a-z]+(; [a-z]+)*",
       [](const Below& below) {
         std::string tags = Pick(below, {"ash", "elm", "fir", "oak"});
         for (int more = below(3); more > 0; --more)
           tags += "; " + Pick(below, {"ash", "box", "oak", "yew"});
         return tags;
       }},
      {"note", COLUMN_TYPE_TEXT, "[a-zé]+( [a-zé]+)*",
       [](const Below& below) {
         std::string text = "the";
         for (int more = 4 + below(5); more > 0; --more) {
           text += " " + Pick(below, {"café", "was", "very", "good", "not", "late"});
         }
         return text;
       }},
  };
  return kinds;
}

// The parameter is the number of rows, which also seeds them.
class SpellingsTest : public testing::TestWithParam<int> {
 protected:
  // `other` takes the place of every `period`th cell.
  static std::string Csv(const Kind& kind, const std::string& other, int period) {
    int row = 0;
    return RandomCsv(kind.name, GetParam(), [&](const Below& below) {
      return absl::StrCat("\"", ++row % period == 0 ? other : kind.cell(below), "\"");
    });
  }

  static bool HasPlainValues(const Kind& kind) { return kind.type <= v1::COLUMN_TYPE_DATETIME; }
};

INSTANTIATE_TEST_SUITE_P(Sizes, SpellingsTest, testing::Values(100, 457, 1500));

TEST_P(SpellingsTest, NewCellsHaveTheInputsFormatAndMissingSpelling) {
  for (const Kind& kind : Kinds()) {
    SCOPED_TRACE(kind.name);
    const std::string missing = kind.type == v1::COLUMN_TYPE_CATEGORY ? "" : "N/A";
    const v1::RowCoding coding = CodeTable(Csv(kind, missing, 7)).coding;
    ASSERT_EQ(coding.layout().columns(0).type(), kind.type);
    std::set<std::string> cells;
    for (const auto rows = SampleIgnorantly(coding, 1000).value(); const TextRow& row : rows) {
      cells.insert(row[0]);
    }
    EXPECT_EQ(cells.erase(missing), 1);
    EXPECT_GT(cells.size(), 1);
    EXPECT_THAT(cells, testing::Each(MatchesRegex(kind.pattern)));
  }
}

TEST_P(SpellingsTest, StraysAndSentinelsChangeNoType) {
  for (const Kind& kind : Kinds()) {
    for (const char* stray : {"0000-00-00", "#REF!", "see below"}) {
      const v1::RowCoding coding = CodeTable(Csv(kind, stray, GetParam() / 2)).coding;
      EXPECT_EQ(coding.layout().columns(0).type(), kind.type) << kind.name << " " << stray;
    }
  }
}

// With a threshold of 1, since a rare cell is otherwise meant not to come back.
TEST_P(SpellingsTest, EachCellsSymbolHoldsAValueThatIsWrittenAsTheCell) {
  v1::TableSpec spec;
  spec.set_privacy_threshold(1);
  for (const Kind& kind : Kinds()) {
    if (!HasPlainValues(kind)) continue;
    const std::string csv = Csv(kind, "", 11);
    const TextColumn cells = ReadTable(csv, "table.csv", {}).value().columns[0];
    const FittedCoding fitted = CodeTable(csv, spec);
    const RowCodec row_codec(fitted.coding);
    const ColumnCodec& codec = row_codec.columns()[0];
    ASSERT_EQ(fitted.pieces[0].size(), cells.codes.size());
    for (size_t row = 0; row < cells.codes.size(); ++row) {
      const std::string& cell = cells.values[cells.codes[row]];
      const int32_t piece = fitted.pieces[0][row];
      Stretch place = codec.OfPiece(piece);
      if (!codec.coding().pieces(piece).has_text()) {
        const double number = ParseNumber(cell, codec.column()).value();
        place = codec.Between(number, number);
      }
      std::string written;
      codec.AppendText(codec.At(codec.SymbolOf(piece), place.begin + place.length() / 2), written);
      ASSERT_EQ(written, cell) << kind.name;
    }
  }
}

// The items of tags and text are words, which have pieces of their own.
TEST_P(SpellingsTest, EachListsItemsAreWrittenAsItsCell) {
  for (const Kind& kind : Kinds()) {
    if (kind.type != v1::COLUMN_TYPE_TAGS && kind.type != v1::COLUMN_TYPE_TEXT) continue;
    const std::string csv = Csv(kind, "", 11);
    const TextColumn cells = ReadTable(csv, "table.csv", {}).value().columns[0];
    const FittedCoding fitted = CodeTable(csv);
    const RowCodec codec(fitted.coding);
    const RowWriter writer(codec);
    const CodedRows& items = fitted.lists[0];
    TextCells written;
    for (int64_t row = 0; row < std::ssize(cells.codes); ++row) {
      Record record = {{{fitted.pieces[0][row]}}, {{}}};
      for (int64_t i = items.edges[row]; i < items.edges[row + 1]; ++i) {
        const Record item = {{{items.pieces[0][i]}}};
        if (!codec.lists()[0].IsEnd(item)) record.lists[0].push_back(item);
      }
      writer.WriteCell(record, 0, /*seed=*/1, row, written);
      ASSERT_EQ(written[row], cells.values[cells.codes[row]]);
    }
  }
}

TEST(KeysTest, AreMadeAnewInASampleLargerThanTheirPattern) {
  int row = 0;
  const std::string csv = RandomCsv("id,ticket_code,postcode,state", 900, [&](const Below& below) {
    const int state = below(6);
    ++row;
    return std::format("{},T-{:03},0{}{:03},state {}", 50'417 + row, row * 337 % 1000, 2 + state,
                       below(1000), state);
  });
  ASSERT_OK_AND_ASSIGN(const auto rows, SampleIgnorantly(CodeTable(csv).coding, 3000));
  std::set<std::string> tickets;
  std::set<std::string> postcodes;
  for (int64_t i = 0; const TextRow& cells : rows) {
    ASSERT_EQ(std::stoll(cells[0]), std::stoll(rows[0][0]) + i);
    ASSERT_THAT(cells[1], MatchesRegex(i++ < 900 ? "T-[0-9]{3}" : "T-[0-9]{3,4}"));
    ASSERT_THAT(cells[2], MatchesRegex(std::format("0{}[0-9]{{3}}", 2 + cells[3].back() - '0')));
    tickets.insert(cells[1]);
    postcodes.insert(cells[2]);
  }
  EXPECT_NE(rows[0][0], "50418");
  EXPECT_EQ(tickets.size(), rows.size());
  EXPECT_GT(postcodes.size(), 500);
}

}  // namespace
}  // namespace tabgen
