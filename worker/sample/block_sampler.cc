#include "worker/sample/block_sampler.h"

#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"

namespace tabgen {
namespace {

// After every this many dead ends a row starts over, as its first cells may be the cause.
constexpr int32_t kRedrawsBeforeRestart = 8;
constexpr int32_t kMostRedraws = 200;

}  // namespace

BlockSampler::BlockSampler(const RowCodec& codec, const Draws& draws,
                           std::unique_ptr<Decoder> decoder)
    : codec_(codec),
      draws_(draws),
      decoder_(std::move(decoder)),
      width_(std::ssize(codec.columns())) {
  for (const v1::ColumnCoding& column : codec.coding().columns()) {
    calibrations_.emplace_back(column.calibration().begin(), column.calibration().end());
  }
}

absl::Status BlockSampler::Sample(int64_t first_row, int64_t count, const Calibrator& calibrator) {
  decoder_->Reset();
  first_row_ = first_row;
  states_.resize(count);
  for (RowState& state : states_)
    state = {.allowed = std::move(state.allowed)};  // Keeps its memory.
  cells_.resize(count * width_);
  prefixes_.resize(count * width_);

  std::vector<int64_t> waiting(count);
  std::iota(waiting.begin(), waiting.end(), 0);
  std::vector<Prefix> prefixes;
  while (true) {
    for (const int64_t index : waiting) RETURN_IF_ERROR(Advance(index));
    std::erase_if(waiting, [&](int64_t index) { return states_[index].field == width_; });
    if (waiting.empty()) return absl::OkStatus();

    prefixes.clear();
    for (const int64_t index : waiting) {
      prefixes.push_back(states_[index].prefix);
      prefixes.back().next_slot = codec_.fields()[states_[index].field].slot;
    }
    const std::span<const Prediction> predictions = decoder_->Step(prefixes);
    if (calibrator) RETURN_IF_ERROR(Calibrate(waiting, predictions, calibrator));
    for (size_t i = 0; i < waiting.size(); ++i) Draw(waiting[i], &predictions[i]);
  }
}

absl::Status BlockSampler::Advance(int64_t index) {
  RowState& state = states_[index];
  while (state.field < width_) {
    prefixes_[index * width_ + state.field] = state.prefix;
    if (const auto dead_end = codec_.FindAllowed(state.field, row(index), state.allowed)) {
      if (++state.redraws > kMostRedraws) {
        return absl::FailedPreconditionError(
            absl::StrCat("no row that keeps the fact \"", dead_end->fact, "\" was found in ",
                         kMostRedraws, " tries; train the model for longer"));
      }
      state.field = state.redraws % kRedrawsBeforeRestart == 0 ? 0 : dead_end->first_field;
      state.prefix = prefixes_[index * width_ + state.field];
    } else if (codec_.fields()[state.field].slot == Field::kNoSlot) {
      Draw(index, /*prediction=*/nullptr);
    } else {
      break;
    }
  }
  return absl::OkStatus();
}

void BlockSampler::Draw(int64_t index, const Prediction* prediction) {
  RowState& state = states_[index];
  const int32_t column = codec_.fields()[state.field].column;
  const ColumnCodec& codec = codec_.columns()[column];
  distribution_.Set(codec, state.allowed,
                    prediction != nullptr ? prediction->probabilities : std::span<const float>(),
                    calibrations_[column]);
  const Cell cell =
      distribution_.Quantile(draws_.Uniform(first_row_ + index, state.field, state.redraws));
  codec_.SetCell(state.field, cell, std::span(cells_).subspan(index * width_, width_));
  if (prediction != nullptr) state.prefix = {prediction->node, codec.SymbolOf(cell.piece)};
  ++state.field;
}

absl::Status BlockSampler::Calibrate(std::span<const int64_t> waiting,
                                     std::span<const Prediction> predictions,
                                     const Calibrator& calibrator) {
  int32_t furthest = 0;
  for (const int64_t index : waiting) furthest = std::max(furthest, states_[index].field);
  const int32_t column = codec_.fields()[furthest].column;
  if (!calibrations_[column].empty()) return absl::OkStatus();

  std::vector<size_t> arrivals;
  for (size_t i = 0; i < waiting.size(); ++i) {
    if (states_[waiting[i]].field == furthest) arrivals.push_back(i);
  }
  const auto of_row = [&](int64_t arrival) -> const CellDistribution& {
    const size_t i = arrivals[arrival];
    distribution_.Set(codec_.columns()[column], states_[waiting[i]].allowed,
                      predictions[i].probabilities, /*calibration=*/{});
    return distribution_;
  };
  ASSIGN_OR_RETURN(calibrations_[column], calibrator(column, std::ssize(arrivals), of_row));
  return absl::OkStatus();
}

}  // namespace tabgen
