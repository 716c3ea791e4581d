#include "worker/sample/imputer.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/status_macros.h"
#include "worker/codec/value_finder.h"
#include "worker/sample/pick_draft.h"

namespace tabgen {
namespace {

// Against the odds that the column's own share gives, a cell stays missing only if the rest of its
// row makes that this much likelier than a value.
constexpr double kOddsToStayMissing = 100;
// Where a cell can be missing, one in this many drafts is free to leave it so.
constexpr int64_t kDraftsPerFreeOne = 4;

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

// The first field in which the evidence leaves more than one value.
int32_t FirstOpenField(const RowCodec& codec, const Evidence& evidence) {
  const auto is_open = [&](const Field& field) {
    const Allowed possible = evidence.Possible(field.column);
    if (possible.stretches().size() != 1) return true;
    const ColumnCodec& cells = codec.columns()[field.column];
    const auto [begin, end] = possible.stretches().front();
    const auto symbol = static_cast<int32_t>(std::ranges::upper_bound(cells.symbol_edges(), begin) -
                                             cells.symbol_edges().begin() - 1);
    return !evidence.IsAbout(field.column) ||
           end > cells.OfPiece(cells.At(symbol, begin).piece).end;
  };
  return static_cast<int32_t>(std::ranges::find_if(codec.fields(), is_open) -
                              codec.fields().begin());
}

// For each gap, `each` whole drafts. They are one and the same up to the first open field.
absl::StatusOr<std::vector<Draft>> DrawDrafts(const RowCodec& codec, std::span<const Gap> gaps,
                                              std::span<const Presence> presences, int64_t each,
                                              RecordSampler& sampler) {
  sampler.drawer().Reset();
  std::vector<Draft> stems(gaps.size());
  for (size_t i = 0; const Gap& gap : gaps) {
    stems[i++].Start({gap.row * each}, {.evidence = &gap.evidence,
                                        .lenient = true,
                                        .end_field = FirstOpenField(codec, gap.evidence)});
  }
  RETURN_IF_ERROR(sampler.DrawFields(codec, stems, codec.field_count()));

  std::vector<Draft> drafts;
  drafts.reserve(gaps.size() * each);
  for (size_t i = 0; i < gaps.size(); ++i) {
    for (int64_t index = 0; index < each; ++index) {
      Draft& draft = drafts.emplace_back(stems[i]);
      draft.key.row += index;
      draft.aim = {.evidence = &gaps[i].evidence,
                   .lenient = true,
                   .preference = presences[i].OfDraft(index)};
    }
  }
  RETURN_IF_ERROR(sampler.DrawFields(codec, drafts, codec.field_count()));
  return drafts;
}

}  // namespace

absl::StatusOr<std::vector<Record>> FillGaps(const RowCodec& codec, std::span<const Gap> gaps,
                                             ImputeOptions options, RecordSampler& sampler) {
  const int64_t each = options.drafts_per_row;
  std::vector<Presence> presences;
  presences.reserve(gaps.size());
  for (const Gap& gap : gaps) presences.emplace_back(codec, gap);
  ASSIGN_OR_RETURN(std::vector<Draft> drafts, DrawDrafts(codec, gaps, presences, each, sampler));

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
