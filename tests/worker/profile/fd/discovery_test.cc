#include "worker/profile/fd/discovery.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <set>
#include <utility>
#include <vector>

#include "gtest/gtest.h"

#include "tests/worker/generated_table.h"

namespace tabgen {
namespace {

// A multiset, so that a dependency that is visited twice shows.
using Dependencies = std::multiset<std::pair<std::set<int>, int>>;

constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max() / 2;

struct Found {
  Dependencies dependencies;
  bool complete = false;
};

Found Discover(const Table& table, int64_t budget) {
  WorkMeter meter(absl::OkStatus);
  Found found;
  const auto keep = [&](std::span<const int> lhs, int rhs, const Partition&) {
    found.dependencies.emplace(std::set(lhs.begin(), lhs.end()), rhs);
  };
  found.complete = DiscoverDependencies(MakeRelation(table, meter), budget, meter, keep).value();
  return found;
}

// For each set of columns as a bit mask, those in which some pair of rows differs that agrees on
// it.
std::vector<uint32_t> Refutations(const Table& table) {
  std::set<uint32_t> differences;
  for (int a = 0; a < table.row_count(); ++a) {
    for (int b = 0; b < a; ++b) {
      uint32_t mask = 0;
      for (size_t i = 0; i < table.columns.size(); ++i) {
        if (table.columns[i].codes[a] != table.columns[i].codes[b]) mask |= 1U << i;
      }
      differences.insert(mask);
    }
  }
  std::vector<uint32_t> refuted(1U << table.columns.size());
  for (uint32_t lhs = 0; lhs < refuted.size(); ++lhs) {
    for (const uint32_t mask : differences) refuted[lhs] |= (mask & lhs) == 0 ? mask : 0;
  }
  return refuted;
}

Dependencies BruteForce(const Table& table) {
  const std::vector<uint32_t> refuted = Refutations(table);
  Dependencies minimal;
  for (uint32_t lhs = 0; lhs < refuted.size(); ++lhs) {
    std::set<int> columns;
    uint32_t determined = ~(refuted[lhs] | lhs);
    for (uint32_t i = 0; i < table.columns.size(); ++i) {
      if ((lhs & (1U << i)) == 0) continue;
      columns.insert(static_cast<int>(i));
      determined &= refuted[lhs ^ (1U << i)];
    }
    for (uint32_t rhs = 0; rhs < table.columns.size(); ++rhs) {
      if ((determined & (1U << rhs)) != 0) minimal.emplace(columns, rhs);
    }
  }
  return minimal;
}

// Has constant, nearly unique and derived columns, and often equal rows.
Table RandomTable(uint32_t seed, int columns, int rows) {
  Dice dice(seed);
  std::vector<int> sides(columns);
  for (int& count : sides) count = dice(8) == 0 ? 1 + dice(2 * rows) : dice(6);
  return GenerateTable("", rows, [&](int) {
    std::vector<int> row;
    for (int i = 0; i < columns; ++i) {
      row.push_back(sides[i] > 0 ? dice(sides[i]) : 0);
      if (sides[i] == 0 && i >= 2) row[i] = (row[i - 1] + row[i - 2]) % 3;
    }
    return row;
  });
}

TEST(DiscoverDependencies, MatchesBruteForce) {
  for (int seed = 0; seed < 300; ++seed) {
    const Table table = RandomTable(seed, 1 + seed % 11, 1 + seed % 97);
    const Found found = Discover(table, kUnlimited);
    ASSERT_TRUE(found.complete) << seed;
    ASSERT_EQ(found.dependencies, BruteForce(table)) << seed;
  }
}

TEST(DiscoverDependencies, FindsAllSimpleOnesAndOnlyTrueOnesUnderAnyBudget) {
  const Table table = RandomTable(5, 12, 60);
  const Dependencies all = BruteForce(table);
  Dependencies previous = all;
  std::erase_if(previous, [](const auto& dependency) { return dependency.first.size() > 1; });
  ASSERT_FALSE(previous.empty());
  EXPECT_FALSE(Discover(table, 0).complete);
  for (int64_t budget = 0; previous != all; budget = 2 * budget + 500) {
    const Found found = Discover(table, budget);
    ASSERT_TRUE(std::ranges::includes(all, found.dependencies)) << budget;
    ASSERT_TRUE(std::ranges::includes(found.dependencies, previous)) << budget;
    ASSERT_TRUE(!found.complete || found.dependencies == all) << budget;
    previous = found.dependencies;
  }
}

TEST(DiscoverDependencies, IsExactWhenColumnsSpanSeveralWords) {
  constexpr int kStride = 55;
  const Table narrow = RandomTable(7, 10, 50);
  const Table wide = GenerateTable("", 50, [&](int row) {
    std::vector<int> cells(500);
    for (int i = 0; i < 10; ++i) cells[i * kStride] = narrow.columns[i].codes[row];
    return cells;
  });
  Dependencies found;
  for (const auto& [lhs, rhs] : Discover(wide, kUnlimited).dependencies) {
    std::set<int> columns;
    for (const int column : lhs) columns.insert(column / kStride);
    if (rhs % kStride == 0) found.emplace(columns, rhs / kStride);
  }
  EXPECT_EQ(found, BruteForce(narrow));
}

TEST(DiscoverDependencies, FindsSmallLeftSidesFirstInAWideTable) {
  Dice dice(1);
  const Table table = GenerateTable("", 200, [&](int) {
    std::vector<int> row(70);
    for (int& cell : row) cell = dice(3);
    row[69] = (row[2] + row[66]) % 3;
    return row;
  });
  const Found found = Discover(table, 20'000'000);
  EXPECT_FALSE(found.complete);
  EXPECT_TRUE(found.dependencies.contains({{2, 66}, 69}));
}

}  // namespace
}  // namespace tabgen
