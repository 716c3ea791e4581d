// The learners that LightGBM runs.
#include <algorithm>
#include <cmath>
#include <memory>
#include <string>

#include "LightGBM/c_api.h"
#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "worker/report/learners/learner.h"

namespace tabgen::report {
namespace {

constexpr int kTrees = 100;
// A forest of many rows is as steady with fewer trees, so it has about this many rows in all.
constexpr int64_t kRowsOfAllTrees = 1'000'000;
constexpr int kFewestTrees = 40;
// With many classes, each of which has a forest of its own, they share the trees of this many.
constexpr int kForestsOfAllClasses = 4;
constexpr int kFewestTreesOfClass = 10;
// LightGBM's work at a split grows with the columns and with the leaves.
constexpr int kMostLeaves = 2048;
constexpr int kMostLeafColumns = 24'000;
// A forest needs two rows to leave one out.
constexpr int64_t kFewestBaggedRows = 4;

using Handle = std::unique_ptr<void, int (*)(void*)>;

absl::Status Check(int result) {
  if (result == 0) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("LightGBM failed: ", LGBM_GetLastError()));
}

// The lesson's examples, sorted into bins once for any number of models.
class Trees {
 public:
  Trees(const Lesson* lesson, std::string_view options)
      : lesson_(lesson),
        options_(absl::StrCat(options, " seed=", lesson->seed % 1'000'000,
                              " num_threads=1 force_col_wise=true verbosity=-1 metric=none",
                              " histogram_pool_size=128")) {}

  absl::StatusOr<std::vector<double>> Predict(std::span<const float> answers, int rounds) {
    if (dataset_ == nullptr) RETURN_IF_ERROR(BinExamples());
    RETURN_IF_ERROR(Check(LGBM_DatasetSetField(dataset_.get(), "label", answers.data(),
                                               answers.size(), C_API_DTYPE_FLOAT32)));
    void* created = nullptr;
    RETURN_IF_ERROR(Check(LGBM_BoosterCreate(dataset_.get(), options_.c_str(), &created)));
    const Handle booster(created, LGBM_BoosterFree);
    for (int round = 0, finished = 0; round < rounds && finished == 0; ++round) {
      RETURN_IF_ERROR(lesson_->tick());
      RETURN_IF_ERROR(Check(LGBM_BoosterUpdateOneIter(booster.get(), &finished)));
    }
    const Inputs& questions = lesson_->questions;
    std::vector<double> predictions(questions.rows());
    int64_t count = 0;
    RETURN_IF_ERROR(Check(LGBM_BoosterPredictForMat(
        booster.get(), questions.cells().data(), C_API_DTYPE_FLOAT64, questions.rows(),
        questions.columns(), /*is_row_major=*/1, C_API_PREDICT_NORMAL, /*start_iteration=*/0,
        /*num_iteration=*/0, options_.c_str(), &count, predictions.data())));
    return predictions;
  }

 private:
  absl::Status BinExamples() {
    const Inputs& examples = lesson_->examples;
    void* created = nullptr;
    RETURN_IF_ERROR(Check(LGBM_DatasetCreateFromMat(
        examples.cells().data(), C_API_DTYPE_FLOAT64, examples.rows(), examples.columns(),
        /*is_row_major=*/1, options_.c_str(), /*reference=*/nullptr, &created)));
    dataset_.reset(created);
    return absl::OkStatus();
  }

  const Lesson* lesson_;
  std::string options_;
  Handle dataset_ = {nullptr, LGBM_DatasetFree};
};

std::string ForestOptions(const Lesson& lesson) {
  const int columns = lesson.examples.columns();
  const int leaves = std::clamp(kMostLeafColumns / columns, 32, kMostLeaves);
  // A split for classes usually chooses among the root of the number of columns. It gets twice as
  // many, since LightGBM makes a leaf where those are constant, and does not try others.
  const double share = lesson.classes == 0 ? 1 : std::min(1.0, 2 / std::sqrt(columns));
  const bool can_bag = lesson.examples.rows() >= kFewestBaggedRows;
  return absl::StrCat(can_bag ? "boosting=rf bagging_freq=1 bagging_fraction=0.632" : "",
                      " objective=regression min_data_in_leaf=1 min_data_in_bin=1",
                      " min_gain_to_split=1e-6 num_leaves=", leaves,
                      " feature_fraction_bynode=", share);
}

// Scores for two classes, from the chance of the second.
std::vector<double> BothClasses(std::span<const double> chances) {
  std::vector<double> scores;
  for (const double chance : chances) scores.insert(scores.end(), {1 - chance, chance});
  return scores;
}

}  // namespace

// A forest for classes regresses on whether a row has the class. That picks the same splits as
// Gini's impurity, and its mean over the trees is a probability, which LightGBM's own is not.
absl::StatusOr<std::vector<double>> RandomForest(const Lesson& lesson) {
  Trees forest(&lesson, ForestOptions(lesson));
  const int size =
      std::clamp<int64_t>(kRowsOfAllTrees / lesson.examples.rows(), kFewestTrees, kTrees);
  if (lesson.classes <= 2) {
    ASSIGN_OR_RETURN(std::vector<double> predictions, forest.Predict(lesson.answers, size));
    return lesson.classes == 2 ? BothClasses(predictions) : predictions;
  }
  const int rounds =
      std::max(size * kForestsOfAllClasses / std::max(lesson.classes, kForestsOfAllClasses),
               kFewestTreesOfClass);
  std::vector<double> scores(lesson.questions.rows() * lesson.classes);
  for (int one = 0; one < lesson.classes; ++one) {
    std::vector<float> has_class = lesson.answers;
    for (float& answer : has_class) answer = answer == one ? 1 : 0;
    ASSIGN_OR_RETURN(const std::vector<double> chances, forest.Predict(has_class, rounds));
    for (size_t row = 0; row < chances.size(); ++row) {
      scores[row * lesson.classes + one] = chances[row];
    }
  }
  return scores;
}

absl::StatusOr<std::vector<double>> BoostedTrees(const Lesson& lesson) {
  Trees trees(&lesson, "objective=binary learning_rate=0.1 num_leaves=31 min_data_in_leaf=20");
  ASSIGN_OR_RETURN(const std::vector<double> chances, trees.Predict(lesson.answers, kTrees));
  return BothClasses(chances);
}

}  // namespace tabgen::report
