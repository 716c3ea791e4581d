// How near synthetic rows lie to real ones, and whether they lie nearer to those that the generator
// saw.
#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "core/status_macros.h"
#include "worker/report/metrics/registry.h"
#include "worker/report/nearest.h"

namespace tabgen::report {
namespace {

constexpr Limits kMemorisedLimits = {.good = 0.1, .fair = 0.35};
constexpr Limits kTooCloseLimits = {.good = 0.05, .fair = 0.25};
// A row is too close if it is nearer to a real row than all but this share of held-out rows are.
constexpr double kClosestShare = 0.05;
constexpr double kMostUsefulNoise = 0.2;

struct Closeness {
  // To the nearest row of the real file, in rising order.
  std::vector<double> distances;
  double memorised = 0;
};

class Neighbourhood {
 public:
  explicit Neighbourhood(const Reference* reference)
      : reference_(reference),
        space_(*reference),
        training_(space_.Place(reference->training)),
        holdout_(space_.Place(reference->holdout)) {}

  absl::StatusOr<Closeness> Measure(const Frame& rows, bool are_holdout) const {
    const RowSpace::Points queries =
        space_.Place(rows.Head(space_.AffordableQueries(training_.rows + holdout_.rows)));
    ASSIGN_OR_RETURN(const auto seen, space_.FindNearest(queries, training_));
    ASSIGN_OR_RETURN(const auto unseen, space_.FindNearest(queries, holdout_, are_holdout));
    const bool holdout_is_real = reference_->holdout_source != HoldoutSource::kOwnFile;
    std::vector<double> distances;
    std::vector<double> training_shares;
    for (size_t i = 0; i < seen.size(); ++i) {
      const float least = std::min(seen[i].distance, unseen[i].distance);
      const auto tied = [&](Nearest nearest) {
        return nearest.distance <= least + kDistanceTolerance ? nearest.rows : 0.0;
      };
      training_shares.push_back(tied(seen[i]) / (tied(seen[i]) + tied(unseen[i])));
      distances.push_back(holdout_is_real ? least : seen[i].distance);
    }
    const double chance = static_cast<double>(training_.rows) / (training_.rows + holdout_.rows);
    return Closeness{SortedNumbers(distances), (Mean(training_shares) - chance) / (1 - chance)};
  }

  double MemorisedNoise(double queries) const {
    return std::sqrt(static_cast<double>(training_.rows) / holdout_.rows *
                     (1 / queries + 1.0 / (training_.rows + holdout_.rows)));
  }

 private:
  const Reference* reference_;
  RowSpace space_;
  RowSpace::Points training_;
  RowSpace::Points holdout_;
};

void AddTooClose(const Closeness& synthetic, const Closeness& real, v1::Scorecard& card) {
  const double limit = real.distances[static_cast<size_t>(kClosestShare * real.distances.size())];
  const auto share = [&](const Closeness& rows) {
    const auto end = std::ranges::lower_bound(rows.distances, limit - kDistanceTolerance);
    return static_cast<double>(end - rows.distances.begin()) / rows.distances.size();
  };
  const double noise = ShareNoise(kClosestShare, synthetic.distances.size(), real.distances.size());
  AddFigure({.key = "too_close",
             .label = "Rows unusually close",
             .aspect = v1::ASPECT_PRIVACY,
             .value = share(synthetic),
             .real = share(real),
             .grade = Judge(share(synthetic) - kClosestShare, noise, kTooCloseLimits)},
            card);
}

}  // namespace

absl::StatusOr<Scorer> Distance(const Reference& reference) {
  const auto neighbourhood = std::make_shared<const Neighbourhood>(&reference);
  ASSIGN_OR_RETURN(Closeness real, neighbourhood->Measure(reference.holdout, true));
  // Training keeps a row's duplicates on one side, where they would be each other's neighbours.
  if (reference.holdout_source == HoldoutSource::kHeldBack) real.memorised = 0;
  return [&reference, neighbourhood, real](const Frame& rows, v1::Scorecard& card) -> absl::Status {
    ASSIGN_OR_RETURN(const Closeness synthetic, neighbourhood->Measure(rows, false));
    const double noise = neighbourhood->MemorisedNoise(synthetic.distances.size());
    const Reading memorised = {
        .key = "memorised",
        .label = "Rows memorised",
        .aspect = v1::ASPECT_PRIVACY,
        .value = synthetic.memorised,
        .real = real.memorised,
        .grade = Judge(synthetic.memorised, noise, kMemorisedLimits),
        .caveat = noise > kMostUsefulNoise ? "Few rows are held out, so this is noisy." : ""};
    AddFigure(NeedingHoldout(memorised, reference), card);
    AddFigure({.key = "dcr",
               .label = "Distance to closest record",
               .aspect = v1::ASPECT_PRIVACY,
               .value = Mean(synthetic.distances),
               .real = Mean(real.distances)},
              card);
    AddTooClose(synthetic, real, card);
    return absl::OkStatus();
  };
}

}  // namespace tabgen::report
