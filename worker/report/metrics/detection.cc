// Whether a classifier can tell synthetic rows from real ones, in the field's two ways.
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/status_macros.h"
#include "worker/report/learners/learner.h"
#include "worker/report/metrics/registry.h"

namespace tabgen::report {
namespace {

constexpr Limits kLimits = {.good = 0.06, .fair = 0.2};
constexpr int64_t kFewestRows = 10;

struct Contest {
  Learner* learner;
  int folds;
  // On each side.
  int64_t most_rows;
};

constexpr Contest kDetection = {BoostedTrees, 5, 10'000};
constexpr Contest kDiscrimination = {RandomForest, 2, 2500};

struct Outcome {
  double auc = kNaN;
  double accuracy = kNaN;
  int64_t rows = 0;
};

// Cross-validates a classifier on equally many rows of each side.
absl::StatusOr<Outcome> TellApart(const Reference& reference, const Contest& contest,
                                  const std::array<Frame, 2>& sides) {
  const int64_t rows = std::min(
      {sides[0].rows(), sides[1].rows(), AffordableExamples(reference, contest.most_rows)});
  if (rows < kFewestRows) return Outcome();
  Outcome outcome = {0, 0, rows};
  for (int fold = 0; fold < contest.folds; ++fold) {
    Lesson lesson = {Inputs(reference), Inputs(reference), {}, 2, reference.seed, reference.tick};
    for (int64_t row = 0; row < rows; ++row) {
      const bool is_asked = row % contest.folds == fold;
      for (const int side : {0, 1}) {
        (is_asked ? lesson.questions : lesson.examples).Add(sides[side], row);
        if (!is_asked) lesson.answers.push_back(side);
      }
    }
    ASSIGN_OR_RETURN(const std::vector<double> scores, contest.learner(lesson));
    std::array<std::vector<double>, 2> leanings;
    for (int64_t question = 0; question < lesson.questions.rows(); ++question) {
      const double leaning = scores[2 * question + 1] - scores[2 * question];
      leanings[question % 2].push_back(leaning);
      if ((leaning > 0) == (question % 2 == 1)) outcome.accuracy += 0.5 / rows;
    }
    outcome.auc += Auc(leanings[0], leanings[1]) / contest.folds;
  }
  return outcome;
}

}  // namespace

// Boosted trees against held-out rows, so that copying the training rows is no advantage.
absl::StatusOr<Scorer> Detection(const Reference& reference) {
  ASSIGN_OR_RETURN(const Outcome real,
                   TellApart(reference, kDetection, {reference.holdout, reference.training}));
  return [&reference, real](const Frame& synthetic, v1::Scorecard& card) -> absl::Status {
    ASSIGN_OR_RETURN(const Outcome outcome,
                     TellApart(reference, kDetection, {reference.holdout, synthetic}));
    AddFigure(
        {.key = "detection_auc",
         .label = "Detection, AUC",
         .aspect = v1::ASPECT_FIDELITY,
         .value = outcome.auc,
         .real = real.auc,
         .grade = Judge(outcome.auc - std::fmax(real.auc, 0.5), AucNoise(outcome.rows), kLimits),
         .loss = std::max(outcome.auc, 0.5),
         .caveat = IfHoldoutSeen(reference, "Without a holdout, copied rows lower this.")},
        card);
    return absl::OkStatus();
  };
}

// Tabby's score: how far a forest's accuracy against the training rows is from one half.
absl::StatusOr<Scorer> Discrimination(const Reference& reference) {
  ASSIGN_OR_RETURN(const Outcome real,
                   TellApart(reference, kDiscrimination, {reference.training, reference.holdout}));
  return [&reference, real](const Frame& synthetic, v1::Scorecard& card) -> absl::Status {
    ASSIGN_OR_RETURN(const Outcome outcome,
                     TellApart(reference, kDiscrimination, {reference.training, synthetic}));
    AddFigure({.key = "discrimination",
               .label = "Discrimination",
               .aspect = v1::ASPECT_FIDELITY,
               .value = std::abs(outcome.accuracy - 0.5),
               .real = std::abs(real.accuracy - 0.5)},
              card);
    return absl::OkStatus();
  };
}

}  // namespace tabgen::report
