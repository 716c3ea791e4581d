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
// Standard errors of `memorised`: what more rows are looked up for, and beyond which it is void.
constexpr double kWantedNoise = 0.05;
constexpr double kMostUsefulNoise = 0.2;
constexpr int64_t kFurtherRowsAtOnce = 512;

struct Closeness {
  // To the nearest row of the real file, in rising order.
  std::vector<double> distances;
  double memorised = 0;
  // Its standard error.
  double noise = 0;
};

// The share of a row's nearest neighbours that are training rows.
double TrainingShare(Nearest seen, Nearest unseen) {
  const float least = std::min(seen.distance, unseen.distance);
  const auto tied = [&](Nearest nearest) {
    return nearest.distance <= least + kDistanceTolerance ? nearest.rows : 0.0;
  };
  return tied(seen) / (tied(seen) + tied(unseen));
}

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
    std::vector<double> shares;
    for (size_t i = 0; i < seen.size(); ++i) {
      shares.push_back(TrainingShare(seen[i], unseen[i]));
      distances.push_back(holdout_is_real ? std::min(seen[i].distance, unseen[i].distance)
                                          : seen[i].distance);
    }
    if (!are_holdout) RETURN_IF_ERROR(AddFurtherShares(rows, shares));
    const double chance = odds() / (odds() + 1);
    return Closeness{SortedNumbers(distances), (Mean(shares) - chance) / (1 - chance),
                     std::sqrt(odds() * (1.0 / shares.size() + (1 - chance) / holdout_.rows))};
  }

 private:
  // That a row's nearest neighbour is a training row by chance.
  double odds() const { return static_cast<double>(training_.rows) / holdout_.rows; }

  // `memorised` rests on the rows that lie nearest to a held-out one, so a small holdout takes many
  // rows. They are cheap, since the search of all others ends at the first training row that is
  // nearer, which takes about as many tries as there are held-out rows.
  absl::Status AddFurtherShares(const Frame& rows, std::vector<double>& shares) const {
    const auto wanted = std::min<int64_t>(rows.rows(), odds() / (kWantedNoise * kWantedNoise));
    const double usual_tries = holdout_.rows * (1 + std::log1p(odds()));
    for (double tries = 0; std::ssize(shares) < wanted && space_.IsAffordable(tries);) {
      const RowSpace::Points queries =
          space_.Place(rows.Skip(std::ssize(shares)).Head(kFurtherRowsAtOnce));
      ASSIGN_OR_RETURN(const auto unseen, space_.FindNearest(queries, holdout_));
      ASSIGN_OR_RETURN(const auto seen, space_.FindAnyNearer(queries, training_, unseen));
      for (size_t i = 0; i < seen.size(); ++i) {
        shares.push_back(TrainingShare(seen[i], unseen[i]));
        tries += shares.back() == 1 ? usual_tries : training_.rows;
      }
    }
    return absl::OkStatus();
  }

  const Reference* reference_;
  RowSpace space_;
  RowSpace::Points training_;
  RowSpace::Points holdout_;
};

Reading Memorised(const Closeness& synthetic, const Closeness& real) {
  Reading reading = {.key = "memorised",
                     .label = "Rows memorised",
                     .aspect = v1::ASPECT_PRIVACY,
                     .value = synthetic.memorised,
                     .real = real.memorised,
                     .grade = Judge(synthetic.memorised, synthetic.noise, kMemorisedLimits)};
  if (synthetic.noise <= kMostUsefulNoise) return reading;
  // So much noise would excuse nearly anything.
  if (reading.grade == v1::GRADE_GOOD) reading.grade = v1::GRADE_UNSPECIFIED;
  reading.caveat = "Few rows are held out or sampled, so this is noisy.";
  return reading;
}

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
  if (real.noise > kMostUsefulNoise) real.memorised = kNaN;
  // Training keeps a row's duplicates on one side, where they would be each other's neighbours.
  if (reference.holdout_source == HoldoutSource::kHeldBack) real.memorised = 0;

  return [&reference, neighbourhood, real](const Frame& rows, v1::Scorecard& card) -> absl::Status {
    ASSIGN_OR_RETURN(const Closeness synthetic, neighbourhood->Measure(rows, false));
    AddFigure(NeedingHoldout(Memorised(synthetic, real), reference), card);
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
