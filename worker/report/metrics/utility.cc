// Machine-learning efficacy: how well a model that learned from synthetic rows predicts the target
// of real held-out rows, beside one that learned from the training rows.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "worker/report/learners/learner.h"
#include "worker/report/metrics/registry.h"

namespace tabgen::report {
namespace {

constexpr Limits kAccuracyLimits = {.good = 0.02, .fair = 0.06};
constexpr Limits kR2Limits = {.good = 0.05, .fair = 0.2};
constexpr int64_t kMostExamples = 50'000;
constexpr int64_t kMostQuestions = 10'000;
// The last class stands for all rarer ones, and counts as a wrong answer.
constexpr int kMostClasses = 64;

struct Pupil {
  Learner* learner;
  std::string_view key_suffix;
  std::string_view name;
};

struct Marks {
  // Accuracy or R², and at least 0.
  double score() const { return errors.empty() ? kNaN : std::max(0.0, 1 - Mean(errors)); }

  // For each question: 1 for a wrong class, or the squared error over the answers' variance.
  std::vector<double> errors;
  // For each answer that is a number other than 0.
  std::vector<double> relative_errors;
};

// Adds the rows that have an answer, up to `most` of them, and returns their answers.
std::vector<double> AddAnswered(const Reference& reference, const Frame& frame, int64_t most,
                                Inputs& inputs) {
  const std::span<const double> targets = frame[*reference.target];
  const size_t wanted = AffordableExamples(reference, most);
  std::vector<double> answers;
  for (int64_t row = 0; row < frame.rows() && answers.size() < wanted; ++row) {
    if (std::isnan(targets[row])) continue;
    inputs.Add(frame, row);
    answers.push_back(targets[row]);
  }
  return answers;
}

Marks MarkClasses(std::span<const double> scores, std::span<const double> truth, int classes) {
  Marks marks;
  for (size_t row = 0; row < truth.size(); ++row) {
    const std::span<const double> choices = scores.subspan(row * classes, classes);
    const int64_t chosen = std::ranges::max_element(choices) - choices.begin();
    marks.errors.push_back(chosen == truth[row] && chosen < kMostClasses - 1 ? 0 : 1);
  }
  return marks;
}

Marks MarkNumbers(std::span<const double> scores, std::span<const double> truth,
                  const Standardizer& scale) {
  Marks marks;
  const double deviation = Standardizer(truth).deviation;
  for (size_t row = 0; row < truth.size(); ++row) {
    const double error = scale.mean + scale.deviation * scores[row] - truth[row];
    marks.errors.push_back(std::pow(error / deviation, 2));
    if (truth[row] != 0) marks.relative_errors.push_back(std::abs(error / truth[row]));
  }
  return marks;
}

absl::StatusOr<Marks> Examine(const Reference& reference, const Pupil& pupil, const Frame& rows) {
  const Inputs inputs(reference, reference.target);
  Lesson lesson = {inputs, inputs, {}, 0, reference.seed, reference.tick};
  const auto answers = AddAnswered(reference, rows, kMostExamples, lesson.examples);
  const auto truth = AddAnswered(reference, reference.holdout, kMostQuestions, lesson.questions);
  if (truth.empty()) return Marks();
  if (answers.empty()) return Marks{.errors = std::vector<double>(truth.size(), 1)};

  const bool is_label = reference.features[*reference.target].is_label();
  const Standardizer scale(answers);
  for (const double answer : answers) {
    lesson.answers.push_back(is_label ? std::min<double>(answer, kMostClasses - 1) : scale(answer));
  }
  if (is_label) lesson.classes = static_cast<int>(std::ranges::max(lesson.answers)) + 1;
  ASSIGN_OR_RETURN(const std::vector<double> scores, pupil.learner(lesson));
  return is_label ? MarkClasses(scores, truth, lesson.classes) : MarkNumbers(scores, truth, scale);
}

// How much greater one model's errors are than another's on the same questions.
struct Shortfall {
  double mean = 0;
  double noise = 0;
};

// No one question counts for much, or a single extreme row would decide the grade.
Shortfall Compare(const Marks& marks, const Marks& real) {
  constexpr double kMostError = 4;
  std::vector<double> differences(marks.errors.size());
  std::ranges::transform(marks.errors, real.errors, differences.begin(), [&](double a, double b) {
    return std::clamp(a - b, -kMostError, kMostError);
  });
  return {Mean(differences), Standardizer(differences).deviation / std::sqrt(differences.size())};
}

absl::StatusOr<Scorer> Utility(const Reference& reference, Pupil pupil) {
  if (!reference.target) return Scorer();
  ASSIGN_OR_RETURN(const Marks real, Examine(reference, pupil, reference.training));
  return [&reference, pupil, real](const Frame& synthetic, v1::Scorecard& card) -> absl::Status {
    ASSIGN_OR_RETURN(const Marks marks, Examine(reference, pupil, synthetic));
    const bool is_label = reference.features[*reference.target].is_label();
    const Shortfall shortfall = Compare(marks, real);
    const double gap = real.score() - marks.score();
    const std::string_view caveat =
        gap - shortfall.mean > kR2Limits.good
            ? "A few extreme rows make up much of the gap, and the grade discounts them."
            : IfHoldoutSeen(reference, "Without a holdout, copied rows flatter this.");
    AddFigure({.key = absl::StrCat("mle", pupil.key_suffix),
               .label = absl::StrCat(pupil.name, is_label ? ", accuracy" : ", R²"),
               .aspect = v1::ASPECT_UTILITY,
               .value = marks.score(),
               .real = real.score(),
               .grade = Judge(std::min(gap, shortfall.mean), shortfall.noise,
                              is_label ? kAccuracyLimits : kR2Limits),
               .loss = 1 - marks.score(),
               .caveat = caveat},
              card);
    AddFigure({.key = absl::StrCat("mape", pupil.key_suffix),
               .label = absl::StrCat(pupil.name, ", MAPE"),
               .aspect = v1::ASPECT_UTILITY,
               .value = Mean(marks.relative_errors),
               .real = Mean(real.relative_errors)},
              card);
    return absl::OkStatus();
  };
}

}  // namespace

absl::StatusOr<Scorer> ForestUtility(const Reference& reference) {
  return Utility(reference, {RandomForest, "", "Random forest"});
}

absl::StatusOr<Scorer> LinearUtility(const Reference& reference) {
  return Utility(reference, {LinearModel, "_linear", "Linear model"});
}

absl::StatusOr<Scorer> PerceptronUtility(const Reference& reference) {
  return Utility(reference, {Perceptron, "_mlp", "Neural network"});
}

}  // namespace tabgen::report
