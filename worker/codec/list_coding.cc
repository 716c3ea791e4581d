#include "worker/codec/list_coding.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/container/flat_hash_set.h"

#include "worker/codec/list_codec.h"
#include "worker/profile/privacy/bloom_filter.h"
#include "worker/profile/privacy/rarity.h"

namespace tabgen {
namespace {

// A habit of the lists counts if chance would have broken it this often.
constexpr double kLeastEvidence = 5;

std::span<const int32_t> ItemsOf(const PreparedList& list, int64_t row,
                                 std::span<const int32_t> all) {
  return all.subspan(list.edges[row], list.edges[row + 1] - list.edges[row]);
}

std::string RareRuns(const PreparedList& list, std::span<const int32_t> pieces) {
  const int32_t threshold = list.items.protection.columns[0].threshold;
  if (threshold <= 1) return "";
  // Each with its holder.
  std::vector<std::pair<uint64_t, int32_t>> runs;
  for (int64_t row = 0; row + 1 < std::ssize(list.edges); ++row) {
    std::span<const int32_t> words = ItemsOf(list, row, pieces);
    if (words.empty()) continue;
    words = words.first(words.size() - 1);
    const int32_t holder = list.items.table.owners[list.edges[row]];
    runs.emplace_back(HashRun(words, /*is_whole_text=*/true), holder);
    for (; words.size() >= kRunWords; words = words.subspan(1)) {
      runs.emplace_back(HashRun(words.first(kRunWords), /*is_whole_text=*/false), holder);
    }
  }
  std::ranges::sort(runs);
  std::vector<uint64_t> rare;
  for (auto run = runs.begin(); run != runs.end();) {
    const uint64_t hash = run->first;
    Tally holders;
    for (; run != runs.end() && run->first == hash; ++run) holders.Add(run->second);
    if (holders.count < threshold) rare.push_back(hash);
  }
  return BloomFilter::Build(rare);
}

bool AreDistinct(const PreparedList& list) {
  const std::vector<int32_t>& codes = list.items.table.columns[0].codes;
  bool has_several = false;
  absl::flat_hash_set<int32_t> seen;
  for (int64_t row = 0; row + 1 < std::ssize(list.edges); ++row) {
    const std::span<const int32_t> items = ItemsOf(list, row, codes);
    seen.clear();
    seen.insert(items.begin(), items.end());
    if (seen.size() < items.size()) return false;
    has_several |= items.size() > 1;
  }
  return has_several;
}

// Invented and withheld labels are left out, as they do not stand where the real ones did.
bool AreSorted(const PreparedList& list, std::span<const int32_t> pieces,
               const v1::ColumnCoding& labels) {
  const int32_t threshold = list.items.protection.columns[0].threshold;
  double pairs = 0;
  for (int64_t row = 0; row + 1 < std::ssize(list.edges); ++row) {
    const std::string* before = nullptr;
    for (const int32_t item : ItemsOf(list, row, pieces)) {
      const v1::Piece& piece = labels.pieces(item);
      if (piece.withheld() || piece.count() < threshold) continue;
      if (before != nullptr && *before > piece.text()) return false;
      pairs += std::exchange(before, &piece.text()) != nullptr;
    }
  }
  return pairs / 2 >= kLeastEvidence;
}

}  // namespace

void FitList(const PreparedList& list, v1::ColumnType type, const std::vector<int32_t>& pieces,
             v1::ListCoding& coding) {
  int64_t longest = 0;
  for (size_t row = 1; row < list.edges.size(); ++row) {
    longest = std::max(longest, list.edges[row] - list.edges[row - 1]);
  }
  if (type == v1::COLUMN_TYPE_TEXT) {
    coding.set_most_items(static_cast<int32_t>(longest - 1));
    coding.set_rare_runs(RareRuns(list, pieces));
    return;
  }
  coding.set_most_items(static_cast<int32_t>(longest));
  const v1::RowCoding& items = coding.items();
  const v1::ColumnCoding& first = items.columns(0);
  const bool are_labels = items.columns_size() == 1 && !first.pieces(0).has_low() &&
                          !first.has_invention() && !first.has_list();
  coding.set_distinct(are_labels && AreDistinct(list));
  coding.set_sorted(are_labels && AreSorted(list, pieces, first));
}

}  // namespace tabgen
