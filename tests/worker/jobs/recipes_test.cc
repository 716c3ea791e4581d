// Each recipe and each of the papers' options, from a file's text to rows, on a tiny base model.

#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/text_format.h"

#include "tabgen/v1/report_service.pb.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"
#include "tests/tiny_checkpoint.h"
#include "tests/worker/coded_table.h"
#include "tests/worker/jobs/memory_task_context.h"
#include "worker/jobs/recipe.h"
#include "worker/jobs/sample_job.h"
#include "worker/jobs/train_job.h"
#include "worker/jobs/training_plan.h"

namespace tabgen {
namespace {

using enum absl::StatusCode;
using Row = std::vector<std::string>;

template <typename Message>
Message Parsed(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

// A quarter are vans, which weigh 70 to 99. A car weighs 10 to 39.
std::string VehiclesCsv() {
  return RandomCsv("k,w", 400, [](const Below& below) {
    return below(4) == 0 ? absl::StrCat("van,", 70 + below(30))
                         : absl::StrCat("car,", 10 + below(30));
  });
}

bool IsVan(const Row& row) { return row[0] == "van"; }
bool IsMisfit(const Row& row) { return IsVan(row) != (std::stoi(row[1]) > 50); }

class RecipesTest : public testing::Test {
 protected:
  RecipesTest() {
    SetThreadCount(1);
    WriteTinyCheckpoint(folder.path());
  }

  // `spec` is in Protobuf's text format, and enforces nothing that was learned.
  absl::Status Train(const std::string& spec, const std::string& csv = VehiclesCsv()) {
    v1::TrainTask task;
    task.mutable_dataset()->set_file_name("table.csv");
    task.set_base_model_folder(folder.path());
    *task.mutable_spec() = Parsed<v1::TrainSpec>(spec);
    task.mutable_spec()->mutable_table()->set_disable_learned_facts(true);
    context = {};
    context.objects[v1::OBJECT_ROLE_DATASET] = csv;
    return RunTrainJob(task, settings, context).status();
  }

  std::vector<Row> Sample(int64_t rows, const std::string& spec = "") {
    v1::SampleTask task;
    task.set_end_row(rows);
    *task.mutable_spec() = Parsed<v1::SampleSpec>(spec);
    context.csv.clear();
    EXPECT_OK(SampleJobRunner({}).Run(task, context));
    const std::vector<std::string> lines = absl::StrSplit(context.csv, '\n', absl::SkipEmpty());
    EXPECT_EQ(lines.size(), rows + 1);
    std::vector<Row> cells;
    for (size_t i = 1; i < lines.size(); ++i) cells.push_back(absl::StrSplit(lines[i], ','));
    return cells;
  }

  TempFolder folder;
  WorkerSettings settings;
  MemoryTaskContext context;
};

class EachMethodTest : public RecipesTest, public testing::WithParamInterface<const char*> {};

INSTANTIATE_TEST_SUITE_P(
    Methods, EachMethodTest,
    testing::Values(
        R"(recipe: "paft")", R"(recipe: "tabby")", R"(recipe: "great")",
        R"(recipe: "great" method { encoding: ROW_ENCODING_ORDINAL experts: EXPERTS_HEADS })",
        R"(recipe: "tabby" method { experts: EXPERTS_MLPS })",
        R"(recipe: "tabby" method { experts: EXPERTS_ATTENTION })",
        R"(recipe: "tabby" method { experts: EXPERTS_LOW_RANK_HEADS head_rank: 2 })",
        R"(recipe: "paft" method { experts: EXPERTS_MLPS_AND_HEADS lora_modules: "attn.c_proj" })",
        R"(method { tuning: TUNING_FULL experts: EXPERTS_MLPS })",
        R"(recipe: "fast" table { order: COLUMN_ORDER_SHUFFLED })"));

TEST_P(EachMethodTest, LearnsHowColumnsGoTogether) {
  // The tiny base model knows no language, and so needs a higher rate than a real one.
  ASSERT_OK(Train(absl::StrCat(GetParam(), " learning_rate: 0.01 epochs: 12 batch_rows: 24")));
  const std::vector<Row> rows = Sample(400);
  EXPECT_NEAR(std::ranges::count_if(rows, IsVan), 100, 40);
  // Independent columns would give 150.
  EXPECT_LT(std::ranges::count_if(rows, IsMisfit), 40);
}

TEST_F(RecipesTest, ATextModelMeetsAConditionOnALateColumn) {
  ASSERT_OK(Train(R"(recipe: "tabby" learning_rate: 0.01 epochs: 12 batch_rows: 24)"));
  const std::vector<Row> rows = Sample(200, R"(where { column: "w" low: "80" })");
  for (const Row& row : rows) EXPECT_GE(std::stoi(row[1]), 80);
  EXPECT_GT(std::ranges::count_if(rows, IsVan), 170);
}

TEST_F(RecipesTest, ALowTemperatureFavoursLikelyValuesButNotInARealFirstColumn) {
  const std::string spec = R"(recipe: "fast" table { order: COLUMN_ORDER_FILE } )";
  ASSERT_OK(Train(spec + "method { temperature: 0.2 }"));
  EXPECT_LT(std::ranges::count_if(Sample(400), IsVan), 20);
  ASSERT_OK(Train(spec + "method { temperature: 0.2 real_first_column: true }"));
  EXPECT_NEAR(std::ranges::count_if(Sample(400), IsVan), 100, 20);
}

TEST_F(RecipesTest, ReportsTheLearningRateThatWon) {
  ASSERT_OK(Train(R"(recipe: "tabby" epochs: 2 method { learning_rates: [1e-8, 0.003, 1e-6] })"));
  v1::Report report;
  ASSERT_TRUE(report.ParseFromString(context.objects[v1::OBJECT_ROLE_REPORT]));
  EXPECT_EQ(report.training().learning_rate(), 0.003);
}

TEST_F(RecipesTest, FreeTextFollowsItsRowInEachEncoding) {
  const std::string csv = RandomCsv("k,note", 300, [](const Below& below) {
    const std::vector<std::string> words = {"red", "old", "big", "new", "bigger", "odd", "raw"};
    const std::string kind = below(2) == 0 ? "van" : "car";
    std::string note = absl::StrCat("a ", kind, " that is");
    for (int i = 2 + below(3); i > 0; --i) absl::StrAppend(&note, " ", words[below(7)]);
    return absl::StrCat(kind, ",", note);
  });
  for (const char* method : {R"(recipe: "fast")", R"(recipe: "lora" learning_rate: 0.01)",
                             R"(recipe: "tabby" learning_rate: 0.01 epochs: 10)"}) {
    ASSERT_OK(
        Train(absl::StrCat(method, R"( table { columns { name: "note" type: COLUMN_TYPE_TEXT } })"),
              csv));
    const auto fits = [](const Row& row) {
      return row[1].starts_with("a " + row[0] + " that is ");
    };
    EXPECT_GT(std::ranges::count_if(Sample(100), fits), 80) << method;
  }
}

TEST_F(RecipesTest, TheModelAloneKeepsAChainOfDependencies) {
  // As PAFT simulates them: each column is the one before it, modulo half as many values.
  const std::string csv = RandomCsv("a,b,c,d", 6000, [](const Below& below) {
    const int a = below(40);
    return absl::StrCat("A", a, ",B", a % 20, ",C", a % 10, ",D", a % 5);
  });
  ASSERT_OK(Train(
      R"(recipe: "fast" table { order: COLUMN_ORDER_PAFT } method { temperature: 0.7 })", csv));
  std::set<Row> distinct;
  for (const Row& row : Sample(6000)) distinct.insert(row);
  // A row that breaks the chain is unlikely, but nothing rules it out.
  EXPECT_THAT(distinct.size(), testing::AnyOf(40U, 41U));
}

TEST_F(RecipesTest, ATextRecipeTakesATableWithNothingToChoose) {
  ASSERT_OK(Train(R"(recipe: "paft" epochs: 2 table { privacy_threshold: 1 })", "a,b\n1.50,\n"));
  EXPECT_THAT(Sample(2), testing::Each(Row{"1.50", ""}));
}

TEST_F(RecipesTest, RefusesAJobThatCannotFitBeforeItStarts) {
  settings.memory_bytes = 3e6;
  const std::string spec = R"(recipe: "tabby" epochs: 1 batch_rows: )";
  EXPECT_OK(Train(spec + "4"));
  const absl::Status status = Train(spec + "300");
  EXPECT_THAT(status, FailsWith(kFailedPrecondition, "training needs about 0.0"));
  EXPECT_THAT(status, FailsWith(kFailedPrecondition, "fewer batch rows"));
  EXPECT_TRUE(context.validations.empty());
}

TEST_F(RecipesTest, RefusesOptionsThatAreOutOfRangeOrDoNotGoTogether) {
  const std::map<std::string, std::string> refusals = {
      {R"(recipe: "fast" method { encoding: ROW_ENCODING_TEXT })", "from scratch"},
      {R"(recipe: "tabby" lora_rank: 4)", "LoRA's options"},
      {"method { experts: EXPERTS_NONE }", "cannot share a head"},
      {"method { head_rank: 4 }", "low_rank_heads"},
      {"method { temperature: -1 }", "temperature"},
      {"method { lora_dropout: 1 }", "lora_dropout"},
      {"method { learning_rates: [0.1, nan] }", "learning_rates"},
      {R"(method { lora_modules: "q_proj" })", "c_attn, c_fc, c_proj"},
  };
  for (const auto& [spec, cause] : refusals) {
    EXPECT_THAT(Train(spec), FailsWith(kInvalidArgument, cause));
  }
  EXPECT_THAT(Train(R"(recipe: "paft")", std::string(300, 'a') + "\n1\n"),
              FailsWith(kInvalidArgument, "only 256"));
}

TEST(RecipeTest, PaftHasThePapersSettingsUnlessTheSpecHasOthers) {
  auto spec = Parsed<v1::TrainSpec>(R"(recipe: "paft")");
  EXPECT_THAT(NetworkOf(ApplyRecipe(spec).value()).lora.value(),
              testing::FieldsAre(16, 2, 0.05, testing::ElementsAre("qkv")));
  spec.MergeFrom(Parsed<v1::TrainSpec>(R"(method { lora_dropout: 0 lora_modules: "c_fc" })"));
  EXPECT_THAT(NetworkOf(ApplyRecipe(spec).value()).lora.value(),
              testing::FieldsAre(16, 2, 0, testing::ElementsAre("c_fc")));
}

TEST(TrainingPlanTest, FreeTextGetsADeeperBackboneWithRoomForTheLongestRow) {
  TableSize table = {.training_rows = 5000, .slots = 3, .choices = 3, .positions = 3, .longest = 3};
  EXPECT_EQ(ReadBackboneShape(NewBackbone(table)).value().layers, 1);
  table.items = 30;
  table.longest = 400;
  ASSERT_OK_AND_ASSIGN(const BackboneShape shape, ReadBackboneShape(NewBackbone(table)));
  EXPECT_EQ(shape.layers, 2);
  EXPECT_EQ(shape.context, 400);
}

TEST(TrainingPlanTest, ValidatesOnFewerRowsOnlyWhereTheyAreCostly) {
  const BackboneShape distilgpt2 = {.matrix_weights = 42'467'328};
  EXPECT_EQ(ValidationRows({.validation_rows = 1500, .positions = 20}, distilgpt2, {}), 1500);
  EXPECT_NEAR(ValidationRows({.validation_rows = 1500, .positions = 100}, distilgpt2, {}), 300, 10);
}

TEST(MemoryLimitTest, TakesAContainersLimit) {
  const TempFolder folder;
  EXPECT_EQ(UsableMemory(folder.Write("some", "1048576\n")), 1048576);
  EXPECT_GT(UsableMemory(folder.Write("none", "max\n")), 1e8);
}

}  // namespace
}  // namespace tabgen
