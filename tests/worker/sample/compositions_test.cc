// Columns that are built from others, from their discovery to rows that agree with themselves.

#include <algorithm>
#include <array>
#include <format>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "tests/status_testing.h"
#include "tests/text_proto.h"
#include "tests/worker/coded_table.h"
#include "tests/worker/sample/ignorant_decoder.h"
#include "worker/profile/composition/cell_template.h"

namespace tabgen {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::Not;

constexpr auto kGivenNames = std::to_array<std::string_view>(
    {"Ann", "David", "Maria", "Omar", "Priya", "Kenji", "Laura", "Peter"});

std::string Surname(const Below& below) {
  return std::format("Ann{:c}{:c}son", 'a' + below(26), 'a' + below(26));
}

std::vector<TextRow> Sample(const std::string& csv, const std::string& spec = "") {
  return SampleIgnorantly(CodeTable(csv, FromText<v1::TableSpec>(spec)).coding, 1000).value();
}

std::string TicketsCsv() {
  return RandomCsv("ticket_id,link,number,subject", 400, [](const Below& below) {
    const std::string number = std::format("{:07}x", below(10'000'000));
    return std::format("TK-{0},https://example.org/t/tk-{0}.html,{0},Reply to ticket TK-{0} is due",
                       number);
  });
}

TEST(CellTemplateTest, IsReadBackFromItsCell) {
  const CellTemplate form = {
      {"<{", "", "}>"}, {{"a}.lower", Quotation::Case::kUpper, 1}, {"", Quotation::Case::kLower}}};
  const std::optional<CellTemplate> read = CellTemplate::FromCell(form.ToCell());
  ASSERT_TRUE(read.has_value());
  EXPECT_EQ(read.value_or(CellTemplate()).ToCell(), form.ToCell());
  EXPECT_EQ(form.Fill([](size_t index) { return index == 0 ? "éxy" : "Z"; }), "<{XYz}>");
  for (const std::string_view other : {std::string_view("<{id}>"), kNullCell}) {
    EXPECT_FALSE(CellTemplate::FromCell(other).has_value());
  }
}

TEST(CompositionsTest, ALinkAndATextQuoteTheRowsOwnNewKey) {
  const std::string csv = TicketsCsv();
  std::set<std::string> links;
  for (const TextRow& row : Sample(csv, R"(columns { name: "number" drop: true })")) {
    ASSERT_EQ(row[1], "https://example.org/t/" + absl::AsciiStrToLower(row[0]) + ".html");
    ASSERT_EQ(row[2], "Reply to ticket " + row[0] + " is due");
    links.insert(row[1]);
  }
  EXPECT_EQ(links.size(), 1000);
  EXPECT_LT(std::ranges::count_if(links, [&](auto& link) { return absl::StrContains(csv, link); }),
            3);
}

TEST(CompositionsTest, AKeyAndItsOwnEndAgreeWithoutGoingRoundInACircle) {
  std::set<std::string> keys;
  for (const TextRow& row : Sample(TicketsCsv())) {
    ASSERT_EQ(row[0], "TK-" + row[2]);
    ASSERT_THAT(row[1], HasSubstr(row[2]));
    keys.insert(row[0]);
  }
  EXPECT_EQ(keys.size(), 1000);
}

TEST(CompositionsTest, AFullNameIsItsPartsUnlessThatIsTurnedOff) {
  const std::string csv = RandomCsv("first_name,last_name,full_name", 300, [](const Below& below) {
    return std::format("{0},{1},\"{1}, {0}\"", kGivenNames[below(8)], Surname(below));
  });
  const auto agreeing = [&](const std::string& spec) {
    return std::ranges::count_if(Sample(csv, spec), [](const TextRow& row) {
      EXPECT_THAT(row, Each(Not(HasSubstr("Priya"))));
      return row[2] == row[1] + ", " + row[0];
    });
  };
  EXPECT_EQ(agreeing(""), 1000);
  EXPECT_EQ(agreeing(R"(disabled_facts: "full_name built from first_name, last_name")"), 0);
}

TEST(CompositionsTest, NoTemplateSpellsOutANameOrARareText) {
  int row = 0;
  const std::string csv =
      RandomCsv("last_name,full_name,order_id,link", 600, [&](const Below& below) {
        ++row;
        return std::format("{1},{0} {1},A{2},https://{3}.org/A{2}", kGivenNames[below(8)],
                           Surname(below), 100'000 + 7 * row + below(7),
                           row < 4 ? "canary" : "example");
      });
  const v1::RowCoding coding = CodeTable(csv).coding;
  EXPECT_THAT(coding.DebugString(), HasSubstr("{order_id}"));
  EXPECT_THAT(coding.DebugString(), Not(HasSubstr("Priya")));
  EXPECT_THAT(coding.DebugString(), Not(HasSubstr("canary")));
}

TEST(CompositionsTest, UniqueAddressesAreNotBuiltFromNamesThatRepeat) {
  int row = 0;
  const std::string csv = RandomCsv("first_name,last_name,email", 160, [&](const Below& /*below*/) {
    const std::string last = std::format("Ol{:c}sen", 'a' + row / 8);
    const std::string_view first = kGivenNames[row++ % 8];
    return absl::StrCat(first, ",", last, ",",
                        absl::AsciiStrToLower(absl::StrCat(first, ".", last)), "@example.org");
  });
  std::set<std::string> addresses;
  for (const TextRow& sampled : Sample(csv)) addresses.insert(sampled[2]);
  EXPECT_EQ(addresses.size(), 1000);
}

}  // namespace
}  // namespace tabgen
