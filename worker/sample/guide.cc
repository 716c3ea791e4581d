#include "worker/sample/guide.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "worker/sample/column_trial.h"

namespace tabgen {
namespace {

constexpr int kMostTrials = 16;
// Trials end at this yield, or once it has stopped growing by this factor.
constexpr double kGoodYield = 0.2;
constexpr double kGrowth = 1.15;
// In drafts of equal weight: what a trial must be worth to end early, to be trusted, and to be of
// any use.
constexpr double kAmpleDrafts = 160;
constexpr double kTrustedDrafts = 64;
constexpr double kLeastDrafts = 8;
// The share of rows that may begin as another row does.
constexpr double kRepeatedShare = 0.02;

double Sum(std::span<const double> values) { return std::reduce(values.begin(), values.end()); }

// The number of drafts of equal weight that would tell as much.
double Worth(std::span<const double> weights) {
  const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  return squares == 0 ? 0 : Sum(weights) * Sum(weights) / squares;
}

struct Trial {
  void AddWeights(std::span<const Draft> drafts) {
    const double old_scale = log_scale;
    for (const Draft& draft : drafts) log_scale = std::max(log_scale, draft.mark.log_weight);
    const auto scaled = [&](double log_weight) {
      return log_weight == Draft::kDropped ? 0 : std::exp(log_weight - log_scale);
    };
    for (const double factor = scaled(old_scale); double& weight : weights) weight *= factor;
    for (const Draft& draft : drafts) weights.push_back(scaled(draft.mark.log_weight));
  }

  // Only for the predicted columns before the evidence's end, which are the first slots.
  std::vector<ColumnTrial> slots;
  std::vector<int32_t> columns;
  // Relative to the heaviest draft's, whose log is `log_scale`.
  std::vector<double> weights;
  double log_scale = Draft::kDropped;
};

absl::StatusOr<Trial> RunTrial(const RowCodec& codec, const Guide& guide, uint64_t stream,
                               const SamplePlan& plan, RecordSampler& sampler,
                               const std::function<absl::Status()>& tick) {
  Trial trial;
  const int32_t end_field = guide.stratum.evidence.EndField();
  for (const Field& field : std::span(codec.fields()).first(end_field)) {
    if (field.slot == Field::kNoSlot) continue;
    trial.slots.emplace_back(codec.columns()[field.column]);
    trial.columns.push_back(field.column);
  }
  int64_t first = 0;
  sampler.drawer().set_inspector([&](std::span<const CellRequest> requests, auto distribution_of) {
    for (const CellRequest& request : requests) {
      trial.slots[request.slot].SetChances(first + request.index, distribution_of(request));
    }
    return absl::OkStatus();
  });
  const absl::Cleanup stop_inspecting = [&] { sampler.drawer().set_inspector(nullptr); };

  std::vector<Draft> drafts(plan.block_rows);
  for (; first < plan.trial_rows && Worth(trial.weights) < kAmpleDrafts; first += plan.block_rows) {
    RETURN_IF_ERROR(tick());
    sampler.drawer().Reset();
    for (int64_t row = first; Draft& draft : drafts) draft.Start({row++, stream}, guide.aim());
    RETURN_IF_ERROR(sampler.DrawFields(codec, drafts, end_field));
    for (int64_t row = first; const Draft& draft : drafts) {
      for (size_t slot = 0; slot < trial.slots.size(); ++slot) {
        const int32_t column = trial.columns[slot];
        trial.slots[slot].SetDrawn(
            row, codec.columns()[column].SymbolOf(draft.record.cells[column].piece));
      }
      ++row;
    }
    trial.AddWeights(drafts);
  }
  return trial;
}

// The least weight above which lies at most kRepeatedShare of all weight.
double FindBar(std::vector<double> weights) {
  std::ranges::sort(weights, std::greater());
  const double most_excess = kRepeatedShare * Sum(weights);
  double above = 0;
  for (size_t count = 1;; ++count) {
    above += weights[count - 1];
    const double bar = (above - most_excess) / static_cast<double>(count);
    if (count == weights.size() || bar >= weights[count]) {
      return std::max(bar, Sum(weights) / static_cast<double>(weights.size()));
    }
  }
}

// Flattens the weights until enough drafts count, which aims the next trial part of the way.
void CorrectTilts(Trial trial, Tilts& tilts) {
  const auto hits =
      static_cast<double>(std::ssize(trial.weights) - std::ranges::count(trial.weights, 0));
  if (hits == 0) return;
  while (Worth(trial.weights) < std::min(kTrustedDrafts, hits / 2)) {
    for (double& weight : trial.weights) weight = std::pow(weight, 0.75);
  }
  const double scale = Worth(trial.weights) / Sum(trial.weights);
  std::vector<float> weights;
  weights.reserve(trial.weights.size());
  for (const double weight : trial.weights) weights.push_back(static_cast<float>(weight * scale));
  for (size_t slot = 0; slot < trial.slots.size(); ++slot) {
    trial.slots[slot].Correct(weights, tilts[trial.columns[slot]]);
  }
}

}  // namespace

absl::StatusOr<Guide> FitGuide(const RowCodec& codec, Stratum stratum, const SamplePlan& plan,
                               RecordSampler& sampler, const std::function<absl::Status()>& tick) {
  Guide guide = {.stratum = std::move(stratum), .tilts = Tilts(codec.columns().size())};
  double worth = 0;
  for (int round = 1;; ++round) {
    ASSIGN_OR_RETURN(Trial trial, RunTrial(codec, guide, round, plan, sampler, tick));
    const bool was_trusted = std::exchange(worth, Worth(trial.weights)) >= kTrustedDrafts;
    if (worth > 0) {
      const double bar = FindBar(trial.weights);
      const double last_yield = std::exchange(
          guide.yield, Sum(trial.weights) / static_cast<double>(trial.weights.size()) / bar);
      guide.log_bar = trial.log_scale + std::log(bar);
      const bool is_settled = was_trusted && guide.yield < kGrowth * last_yield;
      if (worth >= kTrustedDrafts && (guide.yield >= kGoodYield || is_settled)) return guide;
    }
    if (round == kMostTrials) break;
    CorrectTilts(std::move(trial), guide.tilts);
  }
  if (worth >= kLeastDrafts) return guide;
  return absl::InvalidArgumentError(absl::StrCat(
      "the model found next to no row that meets the conditions on ", guide.stratum.columns, " in ",
      kMostTrials * plan.trial_rows, " tries, so the table's facts rule them out; loosen them"));
}

}  // namespace tabgen
