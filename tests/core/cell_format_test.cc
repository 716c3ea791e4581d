#include "core/cell_format.h"

#include <limits>
#include <random>
#include <string>
#include <string_view>

#include "gtest/gtest.h"

namespace tabgen {
namespace {

v1::Column Numbers(int min_decimals, int max_decimals, bool comma = false,
                   std::string_view thousands = "") {
  v1::Column column;
  v1::NumberFormat& format = *column.mutable_number_format();
  format.set_min_decimals(min_decimals);
  format.set_max_decimals(max_decimals);
  format.set_decimal_comma(comma);
  format.set_thousands_separator(thousands);
  return column;
}

std::string Spell(double number, const v1::Column& column) {
  std::string text;
  AppendNumber(number, column, text);
  return text;
}

TEST(ParseNumber, ReadsEachSpelling) {
  const v1::Column column = Numbers(0, 2, false, ",");
  for (const char* cell : {"-1234.5", "-1,234.50", "-1.2345E+3", "-.12345e4", "\u22121234.5",
                           "(1,234.5)", "1234.5-"}) {
    EXPECT_EQ(ParseNumber(cell, column), -1234.5) << cell;
  }
  EXPECT_EQ(ParseNumber("+1.234,5", Numbers(0, 1, true, ".")), 1234.5);
}

TEST(ParseNumber, GivesNothingForOtherText) {
  v1::Column column = Numbers(0, 2, false, ",");
  column.add_missing_spellings("-999");
  for (const char* cell : {"", "-", ".", "()", "nan", "inf", "1e999", "1e", "e5", "0x10", "1,23",
                           "1234,567", "0,123", "1.2.3", "--1", "-1-", "12 kg", "-999"}) {
    EXPECT_EQ(ParseNumber(cell, column), std::nullopt) << cell;
  }
}

TEST(ParseInteger, IsExact) {
  const v1::Column column = Numbers(0, 0);
  EXPECT_EQ(ParseInteger("9007199254740993", column), 9007199254740993);
  EXPECT_EQ(ParseInteger("-9223372036854775808", column), std::numeric_limits<int64_t>::min());
  EXPECT_EQ(ParseInteger("22.0", column), 22);
  EXPECT_EQ(ParseInteger("1.5e3", column), 1500);
  EXPECT_EQ(ParseInteger("9223372036854775808", column), std::nullopt);
  EXPECT_EQ(ParseInteger("1.5", column), std::nullopt);
}

TEST(AppendNumber, WritesInTheColumnsFormat) {
  EXPECT_EQ(Spell(22.3, Numbers(1, 0)), "22.0");
  EXPECT_EQ(Spell(0.43, Numbers(3, 3)), "0.430");
  EXPECT_EQ(Spell(3.9, Numbers(1, 4)), "3.9");
  EXPECT_EQ(Spell(0.00071, Numbers(1, 4)), "0.0007");
  EXPECT_EQ(Spell(999.999, Numbers(0, 2, false, ",")), "1,000");
  EXPECT_EQ(Spell(-123456.5, Numbers(2, 2, true, ".")), "-123.456,50");
  EXPECT_EQ(Spell(1e18, Numbers(0, 0)), "1000000000000000000");
  EXPECT_EQ(Spell(0.1, Numbers(1, 20)), "0.1");
}

TEST(AppendNumber, NeverWritesANegativeZero) {
  EXPECT_EQ(Spell(-0.0, Numbers(0, 0)), "0");
  EXPECT_EQ(Spell(-0.004, Numbers(2, 2)), "0.00");
  EXPECT_EQ(Spell(-1e-30, Numbers(0, 20)), "0");
}

TEST(AppendNumber, RoundTrips) {
  std::seed_seq seed = {1};
  std::mt19937_64 random(seed);
  for (int i = 0; i < 5000; ++i) {
    const int decimals = i % 20;
    const v1::Column column = Numbers(0, decimals, i % 3 == 0, i % 7 == 0 ? "\u00A0" : "");
    const double number =
        std::stod(std::to_string(random() % 100'000'000'000) + "e-" + std::to_string(decimals));
    ASSERT_EQ(ParseNumber(Spell(number, column), column), number) << Spell(number, column);
  }
  for (const double extreme :
       {std::numeric_limits<double>::lowest(), std::numeric_limits<double>::min()}) {
    EXPECT_EQ(ParseNumber(Spell(extreme, Numbers(0, 400)), Numbers(0, 400)), extreme);
  }
}

}  // namespace
}  // namespace tabgen
