#include "worker/sample/calibration.h"

#include <algorithm>
#include <utility>

#include "core/status_macros.h"
#include "worker/sample/factors.h"
#include "worker/sample/record_sampler.h"
#include "worker/sample/symbol_drawer.h"

namespace tabgen {
namespace {

// From the requests for `slot`, which is `codec`'s.
std::vector<float> FitColumnFactors(const ColumnCodec& codec, int32_t slot,
                                    std::span<const CellRequest> requests,
                                    CellDrawer::DistributionOf distribution_of) {
  const int32_t symbols = codec.symbol_count();
  const int64_t rows = std::ranges::count(requests, slot, &CellRequest::slot);
  std::vector<float> chances(rows * symbols);
  for (auto row = chances.begin(); const CellRequest& request : requests) {
    if (request.slot != slot) continue;
    const CellDistribution& distribution = distribution_of(request);
    std::ranges::copy(distribution.weights(), row + distribution.first_symbol());
    row += symbols;
  }
  std::vector<float> wanted(symbols);
  const double drawable = codec.drawable().end;
  for (int32_t i = 0; i < symbols && codec.symbol_edges()[i] < drawable; ++i) {
    const double share = (codec.symbol_edges()[i + 1] - codec.symbol_edges()[i]) / drawable;
    wanted[i] = static_cast<float>(share * static_cast<double>(rows));
  }
  return FitFactors(chances, std::vector<float>(rows, 1), wanted);
}

}  // namespace

absl::StatusOr<std::vector<Record>> Calibrate(std::unique_ptr<Decoder> decoder, int64_t rows,
                                              const std::function<absl::Status()>& tick,
                                              v1::RowCoding& coding) {
  const RowCodec codec(coding);
  const Draws draws(/*seed=*/~uint64_t{0}, codec.field_count());
  // Each column's factors are fitted when the first rows reach it, and at once apply as tilts.
  Tilts factors;
  for (const ColumnCodec& column : codec.columns()) factors.emplace_back(column.symbol_count(), 1);
  RecordSampler sampler(std::make_unique<SymbolDrawer>(std::move(decoder), draws), draws);
  int32_t fitted = 0;
  sampler.drawer().set_inspector([&](std::span<const CellRequest> requests, auto distribution_of) {
    const auto furthest = std::ranges::find(requests, fitted, &CellRequest::slot);
    if (furthest == requests.end()) return absl::OkStatus();
    const auto column = static_cast<int>(furthest->codec - codec.columns().data());
    const std::vector<float> fit =
        FitColumnFactors(*furthest->codec, fitted++, requests, distribution_of);
    std::ranges::copy(fit, factors[column].begin());
    coding.mutable_columns(column)->mutable_calibration()->Assign(fit.begin(), fit.end());
    return tick();
  });

  std::vector<Draft> drafts(rows);
  for (int64_t row = 0; Draft& draft : drafts) draft.Start({row++}, {.tilts = &factors});
  RETURN_IF_ERROR(sampler.DrawFields(codec, drafts, codec.field_count()));
  std::vector<Record> records;
  records.reserve(rows);
  for (Draft& draft : drafts) records.push_back(std::move(draft.record));
  return records;
}

}  // namespace tabgen
