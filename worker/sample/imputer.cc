#include "worker/sample/imputer.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/status_macros.h"
#include "worker/codec/value_finder.h"

namespace tabgen {
namespace {

// Against the odds that the column's own share gives, a cell stays missing only if the rest of its
// row makes that this much likelier than a value.
constexpr double kOddsToStayMissing = 100;
// Where a cell can be missing, one in this many drafts is free to leave it so.
constexpr int64_t kDraftsPerFreeOne = 4;

// They add up to 1, or are all 0 if all drafts were dropped.
std::vector<double> WeightsOf(std::span<const Draft> drafts) {
  const auto log_weight = [](const Draft& draft) { return draft.mark.log_weight; };
  const double heaviest = log_weight(*std::ranges::max_element(drafts, {}, log_weight));
  std::vector<double> weights(drafts.size());
  if (heaviest == Draft::kDropped) return weights;
  double total = 0;
  for (size_t i = 0; i < drafts.size(); ++i) {
    total += weights[i] = std::exp(log_weight(drafts[i]) - heaviest);
  }
  for (double& weight : weights) weight /= total;
  return weights;
}

// Whether a cell stays missing is not left to a draw. Drafts with equal charges leave the same
// cells.
void KeepHeaviestKind(std::span<Draft> drafts, std::span<const double> charges) {
  const std::vector<double> weights = WeightsOf(drafts);
  std::map<double, double> weight_of_charge;
  for (size_t i = 0; i < drafts.size(); ++i) weight_of_charge[charges[i]] += weights[i];
  const auto weight = [](const auto& entry) { return entry.second; };
  const double kept = std::ranges::max_element(weight_of_charge, {}, weight)->first;
  for (size_t i = 0; i < drafts.size(); ++i) {
    if (charges[i] != kept) drafts[i].mark.log_weight = Draft::kDropped;
  }
}

// That the cells of a gap are not missing.
class Presence {
 public:
  Presence(const RowCodec& codec, const Gap& gap) : evidence_(codec) {
    for (const int32_t column : gap.columns) {
      const ColumnCodec& cells = codec.columns()[column];
      const Stretches missing = MissingCells(cells);
      if (missing.empty()) continue;
      evidence_.Require(column, {.stretches = missing, .negated = true});
      double rows = 0;
      for (const Stretch stretch : missing) rows += stretch.length();
      const double odds = (cells.whole().length() - rows + 1) / rows;
      costs_.push_back(
          {column, &cells, missing, std::log(kOddsToStayMissing / std::min(odds, 1.0))});
    }
  }

  const Evidence* OfDraft(int64_t index) const { return IsFree(index) ? nullptr : &evidence_; }

  // Charges the drafts for the cells that they have left missing.
  void Weigh(std::span<Draft> drafts) const {
    std::vector<double> charges;
    for (int64_t index = 0; Draft& draft : drafts) {
      double cost = 0;
      for (const auto& [column, cells, missing, log_cost] : costs_) {
        if (draft.is_dropped()) break;
        const Stretch drawn = cells->OfPiece(draft.record.cells[column].piece);
        const auto holds = [&](Stretch part) {
          return part.begin <= drawn.begin && drawn.end <= part.end;
        };
        if (std::ranges::any_of(missing, holds)) cost += log_cost;
      }
      charges.push_back(cost);
      // A free draft that left a gap stands for all the others, which could not.
      if (IsFree(index++) && cost > 0) cost -= std::log(kDraftsPerFreeOne);
      draft.mark.log_weight -= cost;
    }
    KeepHeaviestKind(drafts, charges);
  }

 private:
  struct Cost {
    int32_t column;
    const ColumnCodec* cells;
    Stretches missing;
    double log_cost;
  };

  // Runs of drafts, since each run of Sobol points is even in itself.
  static bool IsFree(int64_t index) { return index / 4 % kDraftsPerFreeOne == 0; }

  Evidence evidence_;
  std::vector<Cost> costs_;
};

size_t PickByLot(std::span<const double> weights, double u) {
  size_t pick = 0;
  for (size_t i = 0; i < weights.size() && u >= 0; ++i) {
    if (weights[i] > 0) pick = i;
    u -= weights[i];
  }
  return pick;
}

// Adds what each draft's cell is expected to cost: its chance of being the wrong label, or its
// squared error, which is 1/2 for a number one standard deviation from the mean.
void AddLosses(std::span<const Draft> drafts, std::span<const double> weights, int32_t column,
               std::span<double> losses) {
  const auto cell = [&](size_t i) { return drafts[i].record.cells[column]; };
  const auto number_mean = [&](auto of_number) {
    double sum = 0;
    double share = 0;
    for (size_t i = 0; i < drafts.size(); ++i) {
      if (std::isnan(cell(i).number)) continue;
      sum += weights[i] * of_number(cell(i).number);
      share += weights[i];
    }
    return share > 0 ? sum / share : 0;
  };
  const double mean = number_mean([](double number) { return number; });
  const auto square = [&](double number) { return (number - mean) * (number - mean); };
  const double variance = number_mean(square);
  for (size_t i = 0; i < drafts.size(); ++i) {
    const bool is_number = !std::isnan(cell(i).number);
    if (is_number && variance > 0) losses[i] += square(cell(i).number) / variance / 2;
    for (size_t other = 0; other < drafts.size(); ++other) {
      const bool differs =
          is_number ? std::isnan(cell(other).number) : cell(other).piece != cell(i).piece;
      if (differs) losses[i] += weights[other];
    }
  }
}

size_t PickLeastWrong(std::span<const Draft> drafts, std::span<const double> weights,
                      std::span<const int32_t> columns) {
  // Below this share of the heaviest draft's weight, a draft may have broken the evidence.
  constexpr double kPlausible = 1e-4;
  std::vector<double> losses(drafts.size());
  for (const int32_t column : columns) AddLosses(drafts, weights, column, losses);
  const double heaviest = std::ranges::max(weights);
  for (size_t i = 0; i < drafts.size(); ++i) {
    if (weights[i] < kPlausible * heaviest) losses[i] = INFINITY;
  }
  return std::ranges::min_element(losses) - losses.begin();
}

}  // namespace

absl::StatusOr<std::vector<Record>> FillGaps(const RowCodec& codec, std::span<const Gap> gaps,
                                             ImputeOptions options, RecordSampler& sampler) {
  const int64_t each = options.drafts_per_row;
  std::vector<Draft> drafts(gaps.size() * each);
  std::vector<Presence> presences;
  presences.reserve(gaps.size());
  for (const Gap& gap : gaps) presences.emplace_back(codec, gap);
  for (int64_t i = 0; i < std::ssize(drafts); ++i) {
    const Gap& gap = gaps[i / each];
    drafts[i].Start({gap.row * each + i % each},
                    {.evidence = &gap.evidence,
                     .lenient = true,
                     .preference = presences[i / each].OfDraft(i % each)});
  }
  sampler.drawer().Reset();
  RETURN_IF_ERROR(sampler.DrawFields(codec, drafts, codec.field_count()));

  std::vector<Draft> picks;
  for (int64_t i = 0; i < std::ssize(gaps); ++i) {
    const std::span<Draft> own = std::span(drafts).subspan(i * each, each);
    presences[i].Weigh(own);
    const std::vector<double> weights = WeightsOf(own);
    const double lot = sampler.draws().Uniform({.row = gaps[i].row, .stream = 1});
    picks.push_back(std::move(own[options.draw ? PickByLot(weights, lot)
                                               : PickLeastWrong(own, weights, gaps[i].columns)]));
  }
  const bool has_list_to_fill = std::ranges::any_of(gaps, [&](const Gap& gap) {
    return std::ranges::any_of(
        gap.columns, [&](int32_t column) { return codec.coding().columns(column).has_list(); });
  });
  if (has_list_to_fill) RETURN_IF_ERROR(sampler.Finish(codec, picks));

  std::vector<Record> records(picks.size());
  for (size_t i = 0; i < picks.size(); ++i) {
    if (!picks[i].is_dropped()) records[i] = std::move(picks[i].record);
  }
  return records;
}

}  // namespace tabgen
