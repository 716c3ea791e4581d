// The share of rows that equal a real row in every column that is compared.
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"

#include "worker/report/metrics/registry.h"

namespace tabgen::report {
namespace {

constexpr Limits kLimits = {.good = 0.01, .fair = 0.1};

using RowCounts = absl::flat_hash_map<size_t, int32_t>;

std::vector<size_t> HashRows(const Frame& frame) {
  std::vector<size_t> hashes(frame.rows());
  for (int column = 0; column < frame.columns(); ++column) {
    const std::span<const double> values = frame[column];
    for (size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] = absl::HashOf(hashes[row], values[row]);
    }
  }
  return hashes;
}

// The share of rows that the real file has more than `own` times.
double CopiedShare(const Frame& frame, const RowCounts& real, int own) {
  int64_t copies = 0;
  for (const size_t hash : HashRows(frame)) {
    const auto found = real.find(hash);
    copies += found != real.end() && found->second > own;
  }
  return static_cast<double>(copies) / frame.rows();
}

}  // namespace

absl::StatusOr<Scorer> Copies(const Reference& reference) {
  const auto counts = std::make_shared<RowCounts>();
  for (const size_t hash : HashRows(reference.real)) ++(*counts)[hash];
  const FreshRows fresh(reference);
  const double real = CopiedShare(fresh.frame, *counts, fresh.own);
  return [fresh, counts, real](const Frame& synthetic, v1::Scorecard& card) {
    const double share = CopiedShare(synthetic, *counts, 0);
    const double noise = ShareNoise(real, synthetic.rows(), fresh.frame.rows());
    AddFigure({.key = "copies",
               .label = "Exact copies",
               .aspect = v1::ASPECT_PRIVACY,
               .value = share,
               .real = real,
               .grade = Judge(share - real, noise, kLimits)},
              card);
    return absl::OkStatus();
  };
}

}  // namespace tabgen::report
