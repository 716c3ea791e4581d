#include "worker/sample/block_sampler.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "worker/codec/copies.h"

namespace tabgen {
namespace {

// A row that is still a copy after this many tries is one that chance explains.
constexpr int kMostCopyRedraws = 8;
// Bounds the harm of a draft that outweighs all that the trials saw.
constexpr double kMostRepeats = 16;
// As a multiple of the drafts that the guide expects.
constexpr double kPatience = 200;

// With enough to spare that a second round is rare.
int64_t DraftsToDraw(double expected) { return std::llround(expected + 2 * std::sqrt(expected)); }

}  // namespace

absl::StatusOr<std::span<const Record>> BlockSampler::Sample(RowRange block) {
  records_.resize(block.size());
  if (guides_.empty()) {
    RETURN_IF_ERROR(SampleFreely(block));
    return records_;
  }
  // Sobol points share the rows out almost exactly, in any stretch of the sample.
  std::vector<std::vector<int64_t>> places(guides_.size());
  for (int64_t row = block.begin; row < block.end; ++row) {
    double rest = sampler_.draws().Uniform({.row = row});
    size_t i = 0;
    for (; i + 1 < guides_.size() && rest >= guides_[i].stratum.share; ++i) {
      rest -= guides_[i].stratum.share;
    }
    places[i].push_back(row - block.begin);
  }
  for (size_t i = 0; i < guides_.size(); ++i) {
    RETURN_IF_ERROR(SampleGuided(guides_[i], 1 + block.begin * guides_.size() + i, places[i]));
  }
  return records_;
}

bool BlockSampler::IsCopyToAvoid(const Draft& draft) const {
  const v1::RowCoding& coding = codec_.coding();
  return coding.has_copy_limit() &&
         ShouldRedraw(coding.copy_limit(),
                      std::span(draft.record.cells).first(coding.layout().columns_size()),
                      sampler_.draws().Uniform(draft.key.OfField(codec_.field_count() + 1)));
}

absl::Status BlockSampler::SampleFreely(RowRange block) {
  sampler_.drawer().Reset();
  drafts_.resize(block.size());
  for (int64_t row = block.begin; Draft& draft : drafts_) draft.Start({.row = row++});
  for (int redraws = 0;; ++redraws) {
    RETURN_IF_ERROR(sampler_.DrawFields(codec_, drafts_, codec_.field_count()));
    if (redraws == kMostCopyRedraws) break;
    bool has_copies = false;
    for (Draft& draft : drafts_) {
      if (!IsCopyToAvoid(draft)) continue;
      draft.Start(draft.key.Fork(0));
      has_copies = true;
    }
    if (!has_copies) break;
  }
  RETURN_IF_ERROR(sampler_.Finish(codec_, drafts_));
  for (size_t i = 0; i < drafts_.size(); ++i) std::swap(records_[i], drafts_[i].record);
  return absl::OkStatus();
}

absl::Status BlockSampler::SampleGuided(const Guide& guide, uint64_t stream,
                                        std::span<const int64_t> places) {
  const auto drafts_for = [&](size_t rows) { return static_cast<double>(rows) / guide.yield; };
  const double most_rows = kPatience * drafts_for(places.size());
  for (int64_t row = 0; !places.empty();) {
    if (static_cast<double>(row) > most_rows) {
      return absl::FailedPreconditionError(absl::StrCat("too few rows meet the conditions on ",
                                                        guide.stratum.columns, "; loosen them"));
    }
    sampler_.drawer().Reset();
    drafts_.resize(std::min(most_drafts_, DraftsToDraw(drafts_for(places.size()))));
    for (Draft& draft : drafts_) draft.Start({row++, stream}, guide.aim());
    RETURN_IF_ERROR(sampler_.DrawFields(codec_, drafts_, guide.stratum.evidence.EndField()));

    std::vector<Draft> kept = Resample(guide, places.size());
    RETURN_IF_ERROR(sampler_.Finish(codec_, kept));
    for (Draft& draft : kept) {
      if (draft.is_dropped() || IsCopyToAvoid(draft)) continue;
      records_[places.front()] = std::move(draft.record);
      places = places.subspan(1);
    }
  }
  return absl::OkStatus();
}

std::vector<Draft> BlockSampler::Resample(const Guide& guide, size_t most) const {
  std::vector<Draft> kept;
  for (const Draft& draft : drafts_) {
    const double due = std::min(std::exp(draft.mark.log_weight - guide.log_bar), kMostRepeats);
    const auto repeats =
        static_cast<int>(due + sampler_.draws().Uniform(draft.key.OfField(codec_.field_count())));
    for (int repeat = 0; repeat < repeats && kept.size() < most; ++repeat) {
      kept.push_back(draft);
      if (repeat > 0) kept.back().key = draft.key.Fork(-repeat);
    }
  }
  return kept;
}

}  // namespace tabgen
