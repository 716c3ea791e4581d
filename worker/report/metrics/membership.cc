// Membership inference: whether someone who holds a real row and the synthetic rows can tell if the
// generator saw it, by how near the nearest synthetic row is.
#include <algorithm>
#include <cmath>
#include <memory>

#include "core/status_macros.h"
#include "worker/report/metrics/registry.h"
#include "worker/report/nearest.h"

namespace tabgen::report {
namespace {

constexpr Limits kLimits = {.good = 0.05, .fair = 0.15};
constexpr int64_t kMostSuspects = 4000;

struct Attack {
  double auc = kNaN;
  // On each side.
  int64_t suspects = 0;
};

absl::StatusOr<Attack> Run(const RowSpace& space, const Frame& members, const Frame& outsiders,
                           const Frame& released) {
  if (released.rows() == 0) return Attack();
  const int64_t suspects = std::min({members.rows(), outsiders.rows(), kMostSuspects,
                                     space.AffordableQueries(2 * released.rows())});
  const RowSpace::Points pool = space.Place(released);
  ASSIGN_OR_RETURN(const auto inside, space.FindNearest(space.Place(members.Head(suspects)), pool));
  ASSIGN_OR_RETURN(const auto outside,
                   space.FindNearest(space.Place(outsiders.Head(suspects)), pool));
  return Attack{Auc(Distances(inside), Distances(outside)), suspects};
}

}  // namespace

absl::StatusOr<Scorer> Membership(const Reference& reference) {
  const auto space = std::make_shared<const RowSpace>(reference);
  // Half of the held-out rows stand in for the synthetic ones.
  const int64_t half = reference.holdout.rows() / 2;
  ASSIGN_OR_RETURN(const Attack real, Run(*space, reference.training, reference.holdout.Skip(half),
                                          reference.holdout.Head(half)));
  return [&reference, space, real](const Frame& synthetic, v1::Scorecard& card) -> absl::Status {
    ASSIGN_OR_RETURN(const Attack attack,
                     Run(*space, reference.training, reference.holdout, synthetic));
    const Reading reading = {.key = "membership_auc",
                             .label = "Membership attack, AUC",
                             .aspect = v1::ASPECT_PRIVACY,
                             .value = attack.auc,
                             .real = real.auc,
                             .grade = Judge(attack.auc - 0.5, AucNoise(attack.suspects), kLimits)};
    AddFigure(NeedingHoldout(reading, reference), card);
    return absl::OkStatus();
  };
}

}  // namespace tabgen::report
