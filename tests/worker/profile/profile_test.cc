#include "worker/profile/profile.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "tests/status_testing.h"
#include "tests/worker/generated_table.h"
#include "worker/profile/column_order.h"
#include "worker/profile/nested_layout.h"
#include "worker/profile/prepare.h"

namespace tabgen {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using Row = std::vector<int>;

v1::Profile Profile(Table table, const v1::TableSpec& spec = {}) {
  return ProfileAsItIs(table, spec, ProfileEffort::kQuick, absl::OkStatus).value();
}

std::vector<std::string> Enforced(const v1::Profile& profile) {
  std::vector<std::string> names;
  for (const v1::Dependency& dependency : profile.dependencies()) {
    if (!dependency.enforced()) break;
    names.push_back(absl::StrCat(absl::StrJoin(dependency.lhs(), ","), ">", dependency.rhs()));
  }
  return names;
}

class ProfileTest : public testing::Test {
 protected:
  Dice dice{1};
};

TEST_F(ProfileTest, EnforcesAChainWithoutWhatItImplies) {
  // With no other column, rows that agree on the city are equal.
  const v1::Profile profile = Profile(GenerateTable("land,one,city,state", 2000, [&](int) {
    const int city = dice(40);
    return Row{city / 20, 1, city, city / 4};
  }));
  EXPECT_THAT(Enforced(profile), ElementsAre("city>state", "state>land", ">one"));
  EXPECT_EQ(profile.dependency_count(), 4);
  EXPECT_TRUE(profile.complete());
  EXPECT_THAT(profile.order(), ElementsAre("one", "city", "state", "land"));
}

TEST_F(ProfileTest, EnforcesARealDependencyInASmallTable) {
  const v1::Profile profile = Profile(GenerateTable("team,floor,age,pay", 50, [&](int) {
    const int team = dice(5);
    return Row{team, team % 2, dice(40), dice(1000)};
  }));
  EXPECT_THAT(Enforced(profile), ElementsAre("team>floor"));
}

TEST_F(ProfileTest, EnforcesNothingInRandomTablesEvenIfRowsAreCopied) {
  for (int trial = 0; trial < 60; ++trial) {
    const int rows = 20 + 10 * trial;
    const int copies = 1 + trial % 3;
    Row row;
    const v1::Profile profile = Profile(GenerateTable("", rows * copies, [&](int i) {
      if (i % copies == 0) {
        const int rare = i == 0 || dice(rows) == 0 ? 1 : 0;
        row = {dice(2), dice(3), dice(5), dice(9), dice(rows / 2), dice(20 * rows), rare};
      }
      return row;
    }));
    ASSERT_GT(profile.dependency_count(), 0);
    EXPECT_FALSE(profile.dependencies(0).enforced()) << trial;
    EXPECT_LT(profile.dependencies(0).evidence(), 9.2) << trial;
  }
}

TEST_F(ProfileTest, DoesNotPairUpUniqueValuesThatAreMissingTogether) {
  const v1::Profile profile = Profile(GenerateTable(
      "a,b,c", 1000, [&](int i) { return i % 10 == 0 ? Row{i + 1, 2 * i + 1, i} : Row{0, 0, i}; }));
  EXPECT_THAT(Enforced(profile), IsEmpty());
}

TEST_F(ProfileTest, EnforcesSeveralColumnsOnlyIfTheirCombinationsRecur) {
  const auto grid = [&](int side) {
    return Profile(GenerateTable("x,y,zone,size", 2000, [&](int i) {
      const int x = dice(side);
      const int y = dice(side);
      // Has more values than either coordinate, so that only the dependency can put it first.
      return Row{x, y, (x / 2 * side + y / 2), i * i};
    }));
  };
  EXPECT_THAT(Enforced(grid(10)), ElementsAre("x,y>zone"));
  const v1::Profile sparse = grid(60);
  EXPECT_THAT(Enforced(sparse), IsEmpty());
  EXPECT_THAT(sparse.order(), ElementsAre("zone", "x", "y", "size"));
}

TEST_F(ProfileTest, GivesNoWeightToAColumnThatOnlySplitsOffAnException) {
  const v1::Profile profile = Profile(GenerateTable("a,flag,b,id", 1000, [&](int i) {
    const int a = dice(10);
    return i == 0 ? Row{a, 1, a / 2 + 1, i} : Row{a, i < 5 ? 2 : 0, a / 2, i};
  }));
  EXPECT_THAT(Enforced(profile), IsEmpty());
}

TEST_F(ProfileTest, PutsALabelBeforeItsNumberOrKeepsTheFilesOrder) {
  const Table table = GenerateTable("id,number,label,sex", 300, [&](int i) {
    const int level = dice(6);
    return Row{i, level, 9 - level, dice(2)};
  });
  v1::TableSpec spec;
  spec.add_columns()->set_name("label");
  spec.mutable_columns(0)->set_type(v1::COLUMN_TYPE_CATEGORY);
  const v1::Profile profile = Profile(table, spec);
  EXPECT_THAT(Enforced(profile), UnorderedElementsAre("label>number", "number>label"));
  EXPECT_THAT(profile.order(), ElementsAre("sex", "label", "number", "id"));
  spec.set_order(v1::COLUMN_ORDER_FILE);
  EXPECT_THAT(Profile(table, spec).order(), ElementsAre("id", "number", "label", "sex"));
}

TEST(OrderColumns, BreaksACycleAtItsWeakestEdgeAndKeepsItAheadOfItsSuccessors) {
  v1::TableLayout layout;
  for (int i = 0; i < 4; ++i) layout.add_columns();
  const std::vector<WeighedDependency> dependencies = {{.lhs = {1}, .rhs = 2, .evidence = 20},
                                                       {.lhs = {2}, .rhs = 3, .evidence = 90},
                                                       {.lhs = {3}, .rhs = 1, .evidence = 50},
                                                       {.lhs = {2}, .rhs = 0, .evidence = 30},
                                                       {.lhs = {0}, .rhs = 2, .evidence = 1}};
  EXPECT_THAT(OrderColumns(layout, dependencies), ElementsAre(2, 3, 1, 0));
}

TEST(OrderColumnsAsPaft, PutsAStateBeforeItsBirdAndItsCoordinates) {
  enum { kLatitude, kBird, kFree, kLongitude, kState };
  const std::vector<WeighedDependency> dependencies = {
      {.lhs = {kLatitude, kLongitude}, .rhs = kState}, {.lhs = {kState}, .rhs = kBird}};
  EXPECT_THAT(OrderColumnsAsPaft(5, dependencies),
              ElementsAre(kFree, kState, kLatitude, kBird, kLongitude));
  EXPECT_THAT(OrderColumnsAsPaft(3, {}), ElementsAre(0, 1, 2));
}

TEST(OrderColumnsAsPaft, KeepsACycleTogetherBetweenItsAncestorsAndItsSuccessors) {
  const std::vector<WeighedDependency> dependencies = {{.lhs = {4}, .rhs = 1},
                                                       {.lhs = {1}, .rhs = 4},
                                                       {.lhs = {3}, .rhs = 4},
                                                       {.lhs = {1}, .rhs = 0},
                                                       {.lhs = {3}, .rhs = 2}};
  EXPECT_THAT(OrderColumnsAsPaft(5, dependencies), ElementsAre(3, 1, 4, 0, 2));
}

TEST_F(ProfileTest, PaftsOrderCountsAccidentsAndTheDependenciesOfInventedColumns) {
  const Table table =
      GenerateTable("flag,size,id", 300, [&](int i) { return Row{dice(2), dice(20), 1000 + i}; });
  v1::TableSpec spec;
  spec.set_order(v1::COLUMN_ORDER_PAFT);
  for (const ProfileEffort effort : {ProfileEffort::kQuick, ProfileEffort::kThorough}) {
    ASSERT_OK_AND_ASSIGN(const PreparedTable prepared,
                         PrepareTable(table, spec, effort, absl::OkStatus));
    ASSERT_TRUE(prepared.HasStandIns(2));
    EXPECT_THAT(prepared.profile.order(), ElementsAre("id", "flag", "size"));
  }
}

TEST_F(ProfileTest, ListsADeclaredDependencyOnceWithItsExceptions) {
  const Table table = GenerateTable("zone,city,floor", 300, [&](int i) {
    const int city = dice(10);
    return Row{city / 5, city, i >= 297 ? 7 : city % 3};
  });
  v1::TableSpec spec;
  for (const char* rhs : {"floor", "zone"}) {
    v1::DeclaredDependency& declared = *spec.add_dependencies();
    declared.add_lhs("city");
    declared.set_rhs(rhs);
  }
  const v1::Profile profile = Profile(table, spec);
  EXPECT_THAT(Enforced(profile), ElementsAre("city>floor", "city>zone"));
  EXPECT_EQ(profile.dependencies(0).exceptions(), 3);
  EXPECT_GT(profile.dependencies(1).evidence(), 100);
  EXPECT_EQ(profile.order(0), "city");
}

TEST_F(ProfileTest, BandsNameNoWithheldLabelAndNoOutlier) {
  std::string text = "pay,grade\n777,canary\n";
  for (int i = 0; i < 400; ++i) {
    const bool is_top = i % 50 == 0;
    absl::StrAppend(&text, is_top ? 1'234'567 + 1111 * i : 1000 + dice(9000),
                    is_top ? ",top\n" : ",staff\n");
  }
  ASSERT_OK_AND_ASSIGN(
      const PreparedTable prepared,
      PrepareTable(ReadTable(text, "", {}).value(), {}, ProfileEffort::kQuick, absl::OkStatus));
  ASSERT_EQ(prepared.profile.facts_size(), 1);
  const auto& bands = prepared.profile.facts(0).bands().bands();
  ASSERT_EQ(bands.size(), 2);
  EXPECT_FALSE(bands[0].has_low() || bands[1].has_high());
  EXPECT_EQ(bands[1].low(), 1'200'000);
}

TEST_F(ProfileTest, RefusesALineOfUnits) {
  std::string text = "mass,length\nkg,cm\n";
  for (int i = 0; i < 20; ++i) absl::StrAppend(&text, i * i, ",", i * i, "\n");
  ASSERT_OK_AND_ASSIGN(const Table table, ReadTable(text, "", {}));
  EXPECT_THAT(PrepareTable(table, {}, ProfileEffort::kQuick, absl::OkStatus),
              FailsWith(absl::StatusCode::kInvalidArgument, R"("kg" in column "mass")"));
}

TEST_F(ProfileTest, StopsAtAnErrorFromTick) {
  const Table table = GenerateTable("", 300, [&](int) {
    Row row(60);
    for (int& cell : row) cell = dice(2);
    return row;
  });
  int ticks = 0;
  const auto tick = [&] { return ++ticks < 3 ? absl::OkStatus() : absl::CancelledError("stop"); };
  EXPECT_THAT(PrepareTable(table, {}, ProfileEffort::kThorough, tick),
              FailsWith(absl::StatusCode::kCancelled, "stop"));
  EXPECT_EQ(ticks, 3);
}

}  // namespace
}  // namespace tabgen
