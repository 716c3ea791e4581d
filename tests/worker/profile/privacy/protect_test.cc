#include "worker/profile/privacy/protect.h"

#include <functional>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "gmock/gmock.h"

#include "worker/profile/privacy/bloom_filter.h"
#include "worker/profile/privacy/inventor.h"
#include "worker/profile/privacy/personal_cells.h"
#include "worker/profile/privacy/recognize.h"
#include "worker/profile/privacy/stable_hash.h"

namespace tabgen {
namespace {

using testing::AllOf;
using testing::Each;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::Not;
using testing::SizeIs;
using enum v1::ColumnType;

using Cells = std::vector<std::string>;

// A random number below `limit` that depends on the row and the salt alone.
int Any(int row, int limit, int salt = 0) {
  return static_cast<int>(HashBelow(MixHash(MixHash(7, salt), row), limit));
}

Cells Make(int rows, const std::function<std::string(int row)>& cell) {
  Cells cells(rows);
  for (int row = 0; row < rows; ++row) cells[row] = cell(row);
  return cells;
}

std::string Word(int number) {
  std::string word;
  for (int i = 0; i < 3; ++i, number /= 40) {
    word += {"bdklmnrs"[number % 8], "aeiou"[number / 8 % 5]};
  }
  return word;
}

std::string Capitalised(std::string word) {
  word[0] = absl::ascii_toupper(word[0]);
  return word;
}

std::string Uuid(int row) {
  const auto part = [&](int salt, int digits) { return Any(row, 1 << 4 * digits, salt); };
  return absl::StrFormat("%04x%04x-%04x-4%03x-%x%03x-%06x%06x", part(1, 4), part(2, 4), part(3, 4),
                         part(4, 3), 8 + Any(row, 4), part(5, 3), part(6, 6), part(7, 6));
}

std::string Card(int row) {
  std::string card = absl::StrFormat("41%02d %04d %04d %03d0", Any(row, 100), Any(row, 10000, 1),
                                     row, Any(row, 1000, 2));
  card.back() = static_cast<char>('0' + LuhnShortfall(card));
  return card;
}

std::set<std::string> Distinct(const Cells& cells) { return {cells.begin(), cells.end()}; }

// Those of `cells` that are also among `others`, in any case.
Cells Among(const Cells& cells, const Cells& others) {
  std::set<std::string> lower;
  for (const std::string& other : others) lower.insert(absl::AsciiStrToLower(other));
  Cells shared;
  std::ranges::copy_if(cells, std::back_inserter(shared), [&](const std::string& cell) {
    return lower.contains(absl::AsciiStrToLower(cell));
  });
  return shared;
}

class ProtectTest : public testing::Test {
 protected:
  void Add(v1::ColumnType type, const Cells& cells) {
    TextColumn& column = table.columns.emplace_back();
    column.name = absl::StrCat("c", table.columns.size() - 1);
    std::map<std::string, int32_t> codes;
    for (const std::string& cell : cells) {
      const auto [entry, added] = codes.emplace(cell, codes.size());
      if (added) column.values.push_back(cell);
      column.codes.push_back(entry->second);
    }
    v1::Column& described = *layout.add_columns();
    described.set_name(column.name);
    described.set_type(type);
    described.add_missing_spellings("");
  }

  // Protects the table, and gives its first column.
  Cells Protected() {
    protection = Protect(table, layout, spec, meter);
    return Column(0);
  }

  Cells Column(int index) const {
    const TextColumn& column = table.columns[index];
    return Make(static_cast<int>(column.codes.size()),
                [&](int row) { return column.values[column.codes[row]]; });
  }

  // Protects a table of this one column, and invents `rows` cells for it.
  Cells Invent(v1::ColumnType type, const Cells& cells, int rows) {
    table = {};
    layout = {};
    Add(type, cells);
    Protected();
    return Invent(rows);
  }

  // Goes round the first column's stand-ins.
  Cells Invent(int rows, uint64_t seed = 1) const {
    const Inventor inventor(protection.columns[0].invention.value());
    const Cells stand_ins = Column(0);
    return Make(rows, [&](int row) {
      std::string cell;
      inventor.Append(stand_ins[row % stand_ins.size()], seed, row, cell);
      return cell;
    });
  }

  Table table;
  v1::TableLayout layout;
  v1::TableSpec spec;
  Protection protection;
  WorkMeter meter{absl::OkStatus};
};

Cells ColoursAndTwoRareOnes() {
  return Make(100, [](int row) {
    if (row < 4) return "mauve";
    if (row < 6) return row == 4 ? "taupe" : "";
    return row % 2 == 0 ? "red" : "blue";
  });
}

TEST_F(ProtectTest, ASmallVocabularyWithholdsItsRareValues) {
  Add(COLUMN_TYPE_CATEGORY, ColoursAndTwoRareOnes());
  const Cells cells = Protected();
  EXPECT_TRUE(IsWithheld(cells[0]) && IsWithheld(cells[4]));
  EXPECT_THAT(Distinct(cells), AllOf(SizeIs(5), testing::IsSupersetOf({"", "red", "blue"})));
  EXPECT_DOUBLE_EQ(layout.columns(0).protected_share(), 0.05);
}

TEST_F(ProtectTest, TheSpecSetsTheThresholdAndExemptsColumns) {
  Add(COLUMN_TYPE_CATEGORY, ColoursAndTwoRareOnes());
  Add(COLUMN_TYPE_CATEGORY, ColoursAndTwoRareOnes());
  spec.set_privacy_threshold(4);
  spec.add_columns()->set_name("c1");
  spec.mutable_columns(0)->set_is_public(true);
  EXPECT_THAT(Among({"mauve", "taupe"}, Protected()), testing::ElementsAre("mauve"));
  EXPECT_EQ(Column(1), ColoursAndTwoRareOnes());
  EXPECT_EQ(protection.columns[1].threshold, 1);
}

TEST_F(ProtectTest, OneOwnersItemsCountOnce) {
  Add(COLUMN_TYPE_CATEGORY, Make(100, [](int row) { return row < 10 ? "secret" : "plain"; }));
  for (int row = 0; row < 100; ++row) table.owners.push_back(row / 5);
  EXPECT_THAT(Among({"secret", "plain"}, Protected()), testing::ElementsAre("plain"));
}

TEST_F(ProtectTest, StrayCellsAmongNumbersAreWithheld) {
  Add(COLUMN_TYPE_INTEGER,
      Make(20, [](int row) { return row == 0 ? "ask Ann" : absl::StrCat(row); }));
  const Cells cells = Protected();
  EXPECT_TRUE(IsWithheld(cells[0]));
  EXPECT_EQ(cells[1], "1");
}

TEST_F(ProtectTest, AnOpenVocabularyGetsLookAlikesOneToOne) {
  const auto town = [](int row) { return row < 200 ? row % 10 : 10 + row / 2; };
  const Cells towns = Make(1000, [&](int row) { return "Port " + Capitalised(Word(town(row))); });
  Add(COLUMN_TYPE_CATEGORY, towns);
  const Table original = table;
  const Cells cells = Protected();
  EXPECT_THAT(cells, Each(MatchesRegex("Port [A-Z][a-z]{5}")));
  EXPECT_EQ(Among(cells, towns), Cells(towns.begin(), towns.begin() + 200));
  EXPECT_EQ(Distinct(cells).size(), Distinct(towns).size());
  for (int row = 200; row < 1000; row += 2) EXPECT_EQ(cells[row], cells[row + 1]);
  table = original;
  EXPECT_EQ(Protected(), cells);
}

TEST_F(ProtectTest, ATableWithNoCommonValueStillHasValues) {
  const Cells words = {"Zürich", "東京", "?!", "a", "x@y.org", "0", "naïve café"};
  Add(COLUMN_TYPE_CATEGORY, Make(20, [&](int row) { return words[row % words.size()]; }));
  const Cells cells = Protected();
  EXPECT_THAT(Among(cells, words), IsEmpty());
  EXPECT_THAT(Distinct(cells), AllOf(SizeIs(words.size()), Each(MatchesRegex("[ -~]+"))));
}

TEST_F(ProtectTest, LookAlikesKeepAScriptThatManyRowsShare) {
  const Cells letters = {"б", "в", "г", "д", "ж", "к", "л", "м"};
  const Cells words = Make(400, [&](int row) {
    std::string word;
    for (int i = 0; i < 5; ++i) word += letters[Any(row / 2, 8, i)];
    return word;
  });
  Add(COLUMN_TYPE_CATEGORY, words);
  const Cells cells = Protected();
  EXPECT_THAT(Among(cells, words), IsEmpty());
  EXPECT_THAT(cells, Each(MatchesRegex("(б|в|г|д|ж|к|л|м){5}")));
}

TEST_F(ProtectTest, APostcodeStaysInItsState) {
  // With few rows the postcodes are nearly unique, and with many they repeat.
  for (const int rows : {400, 3000}) {
    table = {};
    layout = {};
    const auto area = [](int row) { return 21 + 7 * Any(row, 40); };
    const Cells postcodes = Make(
        rows, [&](int row) { return absl::StrFormat("%03d%02d", area(row), Any(row, 100, 1)); });
    Add(COLUMN_TYPE_CATEGORY, postcodes);
    Add(COLUMN_TYPE_CATEGORY,
        Make(rows, [&](int row) { return absl::StrCat("S", area(row) % 9); }));
    Cells cells = Protected();
    EXPECT_EQ(protection.columns[0].invention.has_value(), rows == 400);
    if (rows == 400) cells = Invent(rows);
    int withheld = 0;
    for (int row = 0; row < rows; ++row) {
      if (IsWithheld(cells[row])) {
        ++withheld;
        continue;
      }
      ASSERT_THAT(cells[row], MatchesRegex(postcodes[row].substr(0, 3) + "[0-9]{2}"));
      const auto holders = std::ranges::count(postcodes, cells[row]);
      ASSERT_TRUE(holders == 0 || holders >= 5) << cells[row];
    }
    EXPECT_LT(withheld, rows / 6);
  }
}

TEST_F(ProtectTest, RepeatingKeysAreReplacedHoweverCommonAndKeepTheirWidth) {
  const Cells sparse =
      Make(2000, [](int row) { return absl::StrCat("C-", 100000 + 7919 * (row % 100)); });
  Add(COLUMN_TYPE_IDENTIFIER, sparse);
  Add(COLUMN_TYPE_IDENTIFIER, Make(2000, [](int row) { return absl::StrCat(100 + row % 900); }));
  const Cells cells = Protected();
  EXPECT_THAT(Among(cells, sparse), IsEmpty());
  EXPECT_THAT(Distinct(cells), AllOf(SizeIs(100), Each(MatchesRegex("C-[1-9][0-9]{5}"))));
  EXPECT_THAT(Distinct(Column(1)), AllOf(SizeIs(900), Each(MatchesRegex("[1-9][0-9]{2}"))));
}

TEST_F(ProtectTest, CountersAreRenumberedInOrder) {
  const auto first = [&](int rows, const std::function<std::string(int)>& cell) {
    return Invent(COLUMN_TYPE_IDENTIFIER, Make(rows, cell), 2);
  };
  EXPECT_EQ(first(50, [](int row) { return absl::StrCat(row); }), Cells({"0", "1"}));
  EXPECT_EQ(first(500, [](int row) { return absl::StrCat(1 + row * 7 % 601); }), Cells({"1", "2"}));
  EXPECT_EQ(first(3000, [](int row) { return absl::StrCat(1417 + row); }), Cells({"1001", "1002"}));
  EXPECT_EQ(first(90, [](int row) { return absl::StrFormat("ORD-%03d", 37 + row); }),
            Cells({"ORD-001", "ORD-002"}));
  EXPECT_EQ(Invent(1001).back(), "ORD-1001");
}

TEST_F(ProtectTest, UuidsAreNewAndValid) {
  for (const int rows : {40, 2000}) {
    const Cells real = Make(rows, Uuid);
    const Cells cells = Invent(COLUMN_TYPE_IDENTIFIER, real, 500);
    EXPECT_THAT(Among(cells, real), IsEmpty());
    EXPECT_THAT(Distinct(cells),
                AllOf(SizeIs(500),
                      Each(MatchesRegex(
                          "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"))));
  }
  EXPECT_EQ(Invent(9), Invent(9));
  EXPECT_THAT(Among(Invent(9, /*seed=*/2), Invent(9)), IsEmpty());
}

TEST_F(ProtectTest, UniqueCodesStayUniqueAndWidenOnlyWhenTheyRunOut) {
  const Cells real = Make(150, [](int row) {
    return absl::StrCat(row % 2 == 0 ? "AB-" : "XY-", 10 + row * 6 + Any(row, 5), "/z");
  });
  const Cells cells = Invent(COLUMN_TYPE_IDENTIFIER, real, 20000);
  EXPECT_EQ(Distinct(cells).size(), cells.size());
  EXPECT_THAT(Cells(cells.begin(), cells.begin() + 900),
              Each(MatchesRegex("(AB|XY)-[1-9][0-9]{1,2}/z")));
  EXPECT_THAT(cells.back(), MatchesRegex("(AB|XY)-[0-9]{5}/z"));
}

TEST_F(ProtectTest, KeysThatFitAnIntegerTypeStillDo) {
  const Cells real =
      Make(300, [](int row) { return absl::StrCat(1000000000 + Any(row, 1147483647)); });
  EXPECT_THAT(Invent(COLUMN_TYPE_IDENTIFIER, real, 300),
              Each(AllOf(SizeIs(10), testing::Le("2147483647"))));
}

TEST_F(ProtectTest, IpAddressesStayValid) {
  const Cells real = Make(30, [](int row) {
    return absl::StrCat("10.", Any(row, 256), ".", Any(row, 256, 1), ".", 100 + row);
  });
  EXPECT_THAT(Invent(COLUMN_TYPE_CATEGORY, real, 100),
              Each(MatchesRegex(R"([0-9]+(\.(1?[0-9]{1,2}|2[0-4][0-9])){3})")));
}

TEST_F(ProtectTest, UserNamesLoseTheNamesInThem) {
  const Cells real = Make(
      300, [](int row) { return absl::StrCat(row % 2 == 0 ? "mary" : "john", 100 + row * 3); });
  EXPECT_THAT(Invent(COLUMN_TYPE_IDENTIFIER, real, 300),
              Each(AllOf(MatchesRegex("[a-z]+[0-9]{3}"), Not(MatchesRegex("(mary|john)[0-9]+")))));
}

TEST_F(ProtectTest, PersonalValuesAreWellFormedUniqueAndNeverReal) {
  const auto check = [&](v1::ColumnType type, const Cells& real, const std::string& form) {
    const Cells cells = Invent(type, real, 5000);
    EXPECT_THAT(Among(cells, real), IsEmpty());
    EXPECT_EQ(Distinct(cells).size(), cells.size());
    EXPECT_THAT(Cells(cells.begin(), cells.begin() + 300), Each(MatchesRegex(form)));
    return cells;
  };
  check(COLUMN_TYPE_EMAIL,
        Make(500,
             [](int row) {
               return absl::StrCat(Word(row), ".", Word(row + 9), "@",
                                   row % 2 == 0 ? "mail" : Word(row), ".org");
             }),
        R"([a-z]+\.[a-z]+@(mail\.org|example\.com))");
  // These fill a twentieth of their pattern, so that blind draws would hit many.
  check(COLUMN_TYPE_PHONE,
        Make(500, [](int row) { return absl::StrFormat("+1 (555) 010-%04d", row * 19); }),
        R"(\+1 \(555\) 010-[0-9]{4})");
  EXPECT_THAT(check(COLUMN_TYPE_CARD, Make(500, Card), "41[0-9]{2}( [0-9]{4}){3}"),
              Each(testing::Truly(IsCardNumber)));
  const Cells names =
      check(COLUMN_TYPE_NAME,
            Make(500,
                 [](int row) {
                   return absl::StrCat(row % 3 == 0 ? "Dr. " : "", "Mara ", Capitalised(Word(row)));
                 }),
            R"((Dr\. )?[A-Z][a-z]+ [A-Z][a-z]+)");
  // The syllables could spell it, one time in ten thousand.
  EXPECT_THAT(Invent(60000), Each(Not(testing::EndsWith(" Mara"))));
}

TEST_F(ProtectTest, CommonNamesAndAddressesAreReplacedTooButNotPlaceholders) {
  const Cells real = {"Mary", "John", "unknown"};
  Add(COLUMN_TYPE_NAME, Make(90, [&](int row) { return real[row % 3]; }));
  Add(COLUMN_TYPE_CATEGORY, Make(90, [&](int row) { return row < 9 ? "boss@corp.com" : "post"; }));
  EXPECT_THAT(Distinct(Among(Protected(), real)), testing::ElementsAre("unknown"));
  EXPECT_THAT(Column(1)[0], MatchesRegex(R"([a-z]+@example\.com)"));
}

TEST_F(ProtectTest, ManyDistinctStringsBecomeAFewStandIns) {
  const Cells real = Make(
      20000, [](int row) { return absl::StrCat(Word(row), row % 2 == 0 ? " road" : " lane"); });
  const Cells cells = Invent(COLUMN_TYPE_CATEGORY, real, 20000);
  EXPECT_THAT(table.columns[0].values, SizeIs(2));
  EXPECT_THAT(Among(cells, real), IsEmpty());
  EXPECT_EQ(Distinct(cells).size(), cells.size());
  EXPECT_THAT(cells[0], MatchesRegex("[a-z]{6} road"));
}

TEST_F(ProtectTest, WordsThatAreRareOrPersonalGetLookAlikes) {
  const Cells common = {" the", " will", " Will", " ann@corp.com", " 212-555-0147", "."};
  Cells words = Make(60, [&](int row) { return common[row % common.size()]; });
  words.insert(words.end(), {"the", " xylophone"});
  Add(COLUMN_TYPE_CATEGORY, words);
  ProtectWords(table, layout, spec, {"will"}, meter);
  EXPECT_THAT(Distinct(Among(Column(0), words)), testing::ElementsAre(" the", " will", ".", "the"));
  EXPECT_THAT(Column(0).back(), MatchesRegex(" [a-z]{9}"));
  EXPECT_THAT(Column(0)[4], MatchesRegex(" [0-9]{3}-[0-9]{3}-[0-9]{4}"));
}

// UNSPECIFIED if the column is not recognised.
v1::ColumnType Recognize(std::string_view header, int rows,
                         const std::function<std::string(int)>& cell) {
  std::map<std::string, int64_t> counts;
  for (const std::string& text : Make(rows, cell)) ++counts[text];
  std::vector<CountedCell> cells;
  cells.reserve(counts.size());
  for (const auto& [text, count] : counts) cells.push_back({text, count});
  return RecognizeColumn(header, cells).value_or(COLUMN_TYPE_UNSPECIFIED);
}

TEST(RecognizeTest, Identifiers) {
  const auto is_one = [](std::string_view header, const std::function<std::string(int)>& cell) {
    return Recognize(header, 1000, cell) == COLUMN_TYPE_IDENTIFIER;
  };
  EXPECT_TRUE(is_one("", [](int row) { return absl::StrCat(row + 1); }));
  EXPECT_TRUE(is_one("", [](int row) { return Uuid(row % 10); }));
  EXPECT_TRUE(is_one("", [](int row) { return absl::StrFormat("K%05d", Any(row % 300, 99999)); }));
  EXPECT_TRUE(is_one("", [](int row) { return absl::StrCat(100000000 + Any(row, 899999999)); }));
  EXPECT_TRUE(is_one("customerId", [](int row) { return absl::StrCat(Any(row, 100)); }));

  EXPECT_FALSE(
      is_one("weight", [](int row) { return absl::StrCat(100000 + row * 700 + Any(row, 700)); }));
  EXPECT_FALSE(is_one("time", [](int row) { return absl::StrCat(1700000000 + row * 60); }));
  EXPECT_FALSE(is_one("paid", [](int row) { return absl::StrCat(row * 90 + Any(row, 90)); }));
  EXPECT_FALSE(is_one("", [](int row) { return absl::StrCat(1000 + row, "kg"); }));
  EXPECT_FALSE(is_one("", [](int row) { return absl::StrCat(row, ".5"); }));
  EXPECT_FALSE(is_one("store_id", [](int row) { return absl::StrCat("S0", row % 8); }));
  EXPECT_EQ(Recognize("", 120, [](int row) { return absl::StrCat(1900 + row); }),
            COLUMN_TYPE_UNSPECIFIED);
  EXPECT_EQ(Recognize("zip_code", 99, [](int row) { return absl::StrCat(98101 + row); }),
            COLUMN_TYPE_CATEGORY);
}

TEST(RecognizeTest, PersonalData) {
  const auto bare_phone = [](int row) { return absl::StrCat(2120000000 + Any(row, 9999999)); };
  const auto two_words = [](int row) {
    return Capitalised(Word(row)) + " " + Capitalised(Word(row + 1));
  };
  EXPECT_EQ(Recognize("", 20, [](int row) { return Word(row) + "@b.org"; }), COLUMN_TYPE_EMAIL);
  EXPECT_EQ(Recognize("", 20, Card), COLUMN_TYPE_CARD);
  EXPECT_EQ(Recognize("", 20, [](int row) { return absl::StrCat("+44 20 7946 0", 100 + row); }),
            COLUMN_TYPE_PHONE);
  EXPECT_EQ(Recognize("Mobile no.", 20, bare_phone), COLUMN_TYPE_PHONE);
  EXPECT_EQ(Recognize("revenue", 20, bare_phone), COLUMN_TYPE_UNSPECIFIED);
  EXPECT_EQ(Recognize("last_name", 20, Word), COLUMN_TYPE_NAME);
  EXPECT_EQ(Recognize("owner", 20, two_words), COLUMN_TYPE_NAME);
  EXPECT_EQ(Recognize("", 20, [](int row) { return Capitalised(Word(row)) + ", Mrs. Mary"; }),
            COLUMN_TYPE_NAME);
  EXPECT_EQ(Recognize("product_name", 20, two_words), COLUMN_TYPE_UNSPECIFIED);
}

TEST(BloomFilterTest, HasAllItsHashesAndFewOthers) {
  std::vector<uint64_t> hashes(10000);
  for (size_t i = 0; i < hashes.size(); ++i) hashes[i] = HashText(absl::StrCat(i));
  const std::string bytes = BloomFilter::Build(hashes);
  const BloomFilter filter(bytes);
  int others = 0;
  for (const uint64_t hash : hashes) {
    ASSERT_TRUE(filter.MayContain(hash));
    others += filter.MayContain(hash + 1) ? 1 : 0;
  }
  EXPECT_LT(others, 20);
  EXPECT_FALSE(BloomFilter("").MayContain(hashes[0]));
}

}  // namespace
}  // namespace tabgen
