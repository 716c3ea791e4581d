#include "worker/jobs/row_split.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"

namespace tabgen {
namespace {

constexpr int64_t kMostValidationRows = 1500;
// Keeps a wide table's validation to seconds.
constexpr int64_t kMostValidationCells = 30000;
// A row with this many copies is a pattern that any sample of the data would have.
constexpr int32_t kCopiesOfCommonRow = 5;

}  // namespace

RowSplit SplitRows(const Table& table, uint64_t seed) {
  std::vector<size_t> hashes(table.row_count());
  for (const TextColumn& column : table.columns) {
    for (size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] = absl::HashOf(hashes[row], column.codes[row]);
    }
  }
  struct Copies {
    int64_t first_row = 0;
    int32_t count = 0;
  };
  absl::flat_hash_map<size_t, Copies> copies_of;
  for (int64_t row = 0; row < table.row_count(); ++row) {
    ++copies_of.try_emplace(hashes[row], row).first->second.count;
  }

  std::vector<int64_t> lots(hashes.size());
  std::iota(lots.begin(), lots.end(), 0);
  std::ranges::shuffle(lots, std::mt19937_64(seed));
  const int64_t wanted =
      std::min({kMostValidationRows, kMostValidationCells / std::ssize(table.columns) + 1,
                table.row_count() / 10});
  RowSplit split;
  for (int64_t row = 0; row < table.row_count(); ++row) {
    const Copies copies = copies_of[hashes[row]];
    const int64_t lot = lots[copies.count < kCopiesOfCommonRow ? copies.first_row : row];
    (lot < wanted ? split.validation : split.training).push_back(row);
  }
  return split;
}

}  // namespace tabgen
