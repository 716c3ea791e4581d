#include "worker/codec/copies.h"

#include <bit>
#include <cmath>

#include "absl/container/flat_hash_map.h"

#include "worker/profile/privacy/bloom_filter.h"
#include "worker/profile/privacy/stable_hash.h"

namespace tabgen {
namespace {

uint64_t AddCell(uint64_t hash, Cell cell) {
  // Adding zero makes -0 and 0 alike.
  return MixHash(hash, std::isnan(cell.number) ? static_cast<uint64_t>(cell.piece) + 1
                                               : std::bit_cast<uint64_t>(cell.number + 0.0));
}

uint64_t HashRow(std::span<const Cell> row) {
  uint64_t hash = 0;
  for (const Cell cell : row) hash = AddCell(hash, cell);
  return hash;
}

}  // namespace

CopyCounter::CopyCounter(std::span<const ColumnView> columns,
                         std::span<const std::vector<int32_t>> pieces,
                         std::span<const int64_t> held_out) {
  std::vector<uint64_t> hashes(columns.front().rows());
  for (size_t i = 0; i < columns.size(); ++i) {
    for (int64_t row = 0; row < std::ssize(hashes); ++row) {
      hashes[row] = AddCell(hashes[row], {pieces[i][row], columns[i].number(row)});
    }
  }
  absl::flat_hash_map<uint64_t, int32_t> counts(hashes.size());
  for (const uint64_t hash : hashes) ++counts[hash];

  // Good and Turing's estimate: a row that is left out equals a unique one of the rest just if it
  // has one twin. The one row more keeps the chance above zero.
  int64_t twins = 1;
  for (const auto& [hash, count] : counts) {
    if (count == 1) unique_rows_.insert(hash);
    if (count == 2) twins += 2;
  }
  source_chance_ = static_cast<double>(twins) / static_cast<double>(hashes.size() + 1);
  for (const int64_t row : held_out) {
    if (unique_rows_.contains(hashes[row])) unseen_rows_.insert(hashes[row]);
  }
}

void CopyCounter::Observe(std::span<const Cell> row) {
  const uint64_t hash = HashRow(row);
  ++observed_;
  copies_ += unique_rows_.contains(hash);
  unseen_copies_ += unseen_rows_.contains(hash);
}

// A table with one row for each station and month has no twins, though any good model hits its
// rows by chance. That shows in how often the model hits rows that it has never seen.
double CopyCounter::Chance() const {
  if (unseen_rows_.empty()) return source_chance_;
  const auto hits = static_cast<double>(unseen_copies_);
  const double rate_per_hit = static_cast<double>(unique_rows_.size()) /
                              static_cast<double>(unseen_rows_.size() * (observed_ + 1));
  const double noise = std::sqrt(hits);
  const bool is_refuted = (hits - 3 * noise) * rate_per_hit > source_chance_;
  return is_refuted ? (hits + noise) * rate_per_hit : source_chance_;
}

v1::CopyLimit CopyCounter::Limit() const {
  v1::CopyLimit limit;
  const double rate = static_cast<double>(copies_) / static_cast<double>(observed_ + 1);
  const double chance = Chance();
  if (rate <= chance) return limit;
  limit.set_unique_rows(
      BloomFilter::Build(std::vector<uint64_t>(unique_rows_.begin(), unique_rows_.end())));
  // A row that is drawn anew may be a copy again, so it is the odds that `keep` scales.
  limit.set_keep(chance / (1 - chance) * (1 - rate) / rate);
  return limit;
}

bool ShouldRedraw(const v1::CopyLimit& limit, std::span<const Cell> row, double uniform) {
  return !limit.unique_rows().empty() && uniform > limit.keep() &&
         BloomFilter(limit.unique_rows()).MayContain(HashRow(row));
}

}  // namespace tabgen
