#include "worker/profile/column_types.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

#include "core/cell_format.h"
#include "core/table_reader.h"
#include "tests/status_testing.h"

namespace tabgen {
namespace {

using testing::ElementsAre;

absl::StatusOr<v1::TableLayout> Infer(const std::string& text, const v1::TableSpec& spec = {},
                                      const v1::ReadOptions& options = {}) {
  ASSIGN_OR_RETURN(const Table table, ReadTable(text, "", options));
  WorkMeter meter(absl::OkStatus);
  return InferLayout(table, spec, meter);
}

// Infers a column named `a`, whose cells are given with `|` between them.
absl::StatusOr<v1::Column> InferColumn(std::string_view cells,
                                       v1::ColumnType type = v1::COLUMN_TYPE_UNSPECIFIED) {
  v1::TableSpec spec;
  spec.add_columns()->set_name("a");
  spec.mutable_columns(0)->set_type(type);
  ASSIGN_OR_RETURN(
      const v1::TableLayout layout,
      Infer(absl::StrCat("a\n\"", absl::StrReplaceAll(cells, {{"|", "\"\n\""}}), "\"\n"), spec));
  return layout.columns(0);
}

auto Refused(std::string_view text) { return FailsWith(absl::StatusCode::kInvalidArgument, text); }

TEST(InferLayout, InfersEachType) {
  const std::vector<std::pair<v1::ColumnType, std::vector<std::string_view>>> cases = {
      {v1::COLUMN_TYPE_INTEGER,
       {"0|1", "1||NA|-3", "9007199254740993", "1e3|20", "1,234|5", "1|2|3|4|5|6|7|8|9|#DIV/0!"}},
      {v1::COLUMN_TYPE_DECIMAL, {"22.0|7.0", "1|2.5", "1e-3|2", "1e30", "0,5|12,25"}},
      {v1::COLUMN_TYPE_BOOLEAN, {"true|FALSE", "Yes||No|NA", "T|F", "No"}},
      {v1::COLUMN_TYPE_CATEGORY,
       {"02116|94110", "1|2|x", "F", "T|N", "yes|no|maybe", "|NA", "2024-01-31", "1.2.3",
        "123456789012345678901234567890"}},
  };
  for (const auto& [type, columns] : cases) {
    for (const std::string_view cells : columns) {
      ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn(cells));
      EXPECT_EQ(column.type(), type) << cells;
    }
  }
}

TEST(InferLayout, LearnsAFormatThatWritesEachCellBack) {
  for (const auto& [first, second] :
       std::vector<std::pair<std::string, std::string>>{{"22.0", "7.0"},
                                                        {"0.430", "1.148"},
                                                        {"3.9", "4.7069"},
                                                        {"4.192200557103064", "0.1"},
                                                        {"1,234,567.50", "-12.25"},
                                                        {"1.234,5", "0,25"},
                                                        {"12 345,5", "7"},
                                                        {"1'000", "20"}}) {
    ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn(absl::StrCat(first, "|", second)));
    for (const std::string& cell : {first, second}) {
      std::string written;
      AppendNumber(ParseNumber(cell, column).value(), column.number_format(), written);
      EXPECT_EQ(written, cell);
    }
  }
}

TEST(InferLayout, KeepsWholeNumbersWithAPointWhole) {
  ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn("22.0|7.0"));
  EXPECT_EQ(column.number_format().min_decimals(), 1);
  EXPECT_EQ(column.number_format().max_decimals(), 0);
}

TEST(InferLayout, TakesWordsAsMissingOnlyAmongNumbers) {
  ASSERT_OK_AND_ASSIGN(const v1::Column numbers, InferColumn("1|NA||None|NA"));
  EXPECT_THAT(numbers.missing_spellings(), ElementsAre("NA", "", "None"));
  EXPECT_EQ(numbers.missing_count(), 4);
  EXPECT_EQ(numbers.distinct_count(), 4);
  ASSERT_OK_AND_ASSIGN(const v1::Column labels, InferColumn("EU|NA||None"));
  EXPECT_THAT(labels.missing_spellings(), ElementsAre(""));
  EXPECT_EQ(labels.missing_count(), 1);
}

TEST(InferLayout, SettlesAnAmbiguousColumnByTheOthersOrByTheCaller) {
  const auto value = [](const absl::StatusOr<v1::TableLayout>& layout) {
    return ParseNumber("1.234", layout.value().columns(0));
  };
  EXPECT_EQ(value(Infer("a;b\n1.234;0,5\n")), 1234);
  EXPECT_EQ(value(Infer("a;b\n1.234;0.5\n")), 1.234);
  EXPECT_EQ(value(Infer("a,b\n1.234,5\n")), 1.234);
  EXPECT_THAT(Infer("a;b\n1.234;5\n"), Refused(R"(column "a" has numbers like "1.234")"));
  EXPECT_THAT(Infer("a\tb\n1,234\t5\n"), Refused("--decimal-mark"));
  v1::ReadOptions options;
  options.set_decimal_mark(",");
  EXPECT_EQ(value(Infer("a;b\n1.234;5\n", {}, options)), 1234);
}

TEST(InferLayout, FollowsTheSpec) {
  for (const auto& [cells, type] : {std::pair{"1|2", v1::COLUMN_TYPE_CATEGORY},
                                    {"007|22.0", v1::COLUMN_TYPE_INTEGER},
                                    {"1|2", v1::COLUMN_TYPE_DECIMAL},
                                    {"0|1|", v1::COLUMN_TYPE_BOOLEAN}}) {
    ASSERT_OK_AND_ASSIGN(const v1::Column column, InferColumn(cells, type));
    EXPECT_EQ(column.type(), type);
  }
}

TEST(InferLayout, RefusesASpecThatDoesNotFit) {
  EXPECT_THAT(InferColumn("1|2.5", v1::COLUMN_TYPE_INTEGER), Refused(R"(it holds "2.5")"));
  EXPECT_THAT(InferColumn("1|x", v1::COLUMN_TYPE_DECIMAL), Refused(R"(it holds "x")"));
  EXPECT_THAT(InferColumn("0|2", v1::COLUMN_TYPE_BOOLEAN), Refused(R"(it holds "2")"));
  v1::TableSpec spec;
  spec.add_columns()->set_name("b");
  spec.mutable_columns(0)->set_type(v1::COLUMN_TYPE_CATEGORY);
  EXPECT_THAT(Infer("a\n1\n", spec), Refused(R"("b", which the table does not have)"));
  spec.add_columns()->set_name("b");
  EXPECT_THAT(Infer("b\n1\n", spec), Refused("twice"));
}

}  // namespace
}  // namespace tabgen
