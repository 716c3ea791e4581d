// The training and sampling jobs, from a file's text to rows, without a server.

#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

#include "core/cpu_quota.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"
#include "tests/worker/coded_table.h"
#include "tests/worker/jobs/memory_task_context.h"
#include "worker/jobs/row_split.h"
#include "worker/jobs/sample_job.h"
#include "worker/jobs/train_job.h"

namespace tabgen {
namespace {

using absl::StatusCode;

// A lorry weighs about ten times what a car does.
std::string VehiclesCsv() {
  return RandomCsv("kind,weight", 1500, [](const Below& below) {
    return below(4) == 0 ? absl::StrCat("lorry,", 9000 + below(9000))
                         : absl::StrCat("car,", 900 + below(900));
  });
}

class PipelinesTest : public testing::Test {
 protected:
  PipelinesTest() {
    task.mutable_dataset()->set_file_name("table.csv");
    task.mutable_spec()->set_recipe("fast");
  }

  absl::Status Train(const std::string& csv) {
    context.objects[v1::OBJECT_ROLE_DATASET] = csv;
    return RunTrainJob(task, {}, context).status();
  }

  absl::StatusOr<std::string> Sample(int64_t begin, int64_t end, uint64_t seed = 1) {
    v1::SampleTask sample;
    sample.set_begin_row(begin);
    sample.set_end_row(end);
    sample.mutable_spec()->set_seed(seed);
    context.csv.clear();
    RETURN_IF_ERROR(SampleJobRunner({}).Run(sample, context).status());
    return context.csv;
  }

  v1::TrainTask task;
  MemoryTaskContext context;
};

TEST_F(PipelinesTest, LearnsHowColumnsGoTogether) {
  ASSERT_OK(Train(VehiclesCsv()));
  ASSERT_OK_AND_ASSIGN(const std::string csv, Sample(0, 2000));
  const std::vector<std::string> lines = absl::StrSplit(csv, '\n', absl::SkipEmpty());
  ASSERT_EQ(lines.size(), 2001);
  EXPECT_EQ(lines[0], "kind,weight");
  int lorries = 0;
  int misfits = 0;
  for (const std::string& line : std::span(lines).subspan(1)) {
    const std::pair<std::string, std::string> cells = absl::StrSplit(line, ',');
    lorries += cells.first == "lorry";
    misfits += (cells.first == "lorry") != (std::stoi(cells.second) > 5000);
  }
  EXPECT_NEAR(lorries, 500, 60);
  EXPECT_LT(misfits, 40);
}

TEST_F(PipelinesTest, ASeedGivesTheSameRowsHoweverTheWorkIsDivided) {
  ASSERT_OK(Train(VehiclesCsv()));
  SetThreadCount(3);
  ASSERT_OK_AND_ASSIGN(const std::string whole, Sample(0, 5000));
  SetThreadCount(1);
  EXPECT_EQ(*Sample(0, 1) + *Sample(1, 333) + *Sample(333, 4100) + *Sample(4100, 5000), whole);
  EXPECT_NE(*Sample(0, 5000, /*seed=*/2), whole);
}

TEST_F(PipelinesTest, AJobThatIsHandedBackResumesToTheSameModel) {
  ASSERT_OK(Train(VehiclesCsv()));
  const MemoryTaskContext undisturbed = std::exchange(context, {});

  context.on_tick = [&] {
    return context.validations.size() < 2 ? absl::OkStatus() : absl::CancelledError("stopping");
  };
  ASSERT_THAT(Train(VehiclesCsv()), FailsWith(StatusCode::kCancelled, "stopping"));
  EXPECT_FALSE(context.objects.contains(v1::OBJECT_ROLE_WEIGHTS));
  context.on_tick = absl::OkStatus;
  ASSERT_OK(Train(VehiclesCsv()));
  EXPECT_EQ(context.validations.size(), undisturbed.validations.size());
  EXPECT_TRUE(context.objects[v1::OBJECT_ROLE_WEIGHTS] ==
              undisturbed.objects.at(v1::OBJECT_ROLE_WEIGHTS));
}

TEST_F(PipelinesTest, TakesTheSmallestTables) {
  ASSERT_OK(Train("a,b\n1.50,\n"));
  // The one row's number is an outlier, and so is moved.
  EXPECT_THAT(*Sample(0, 2), testing::MatchesRegex("a,b\n(1\\.[46]0,\n){2}"));
  context = {};
  ASSERT_OK(Train("a\nx\ny\ny\n"));
  EXPECT_THAT(*Sample(0, 20), testing::MatchesRegex("a\n([a-wz]\n){20}"));
}

TEST_F(PipelinesTest, RefusesAModelOfALaterFormat) {
  ASSERT_OK(Train("a\nx\ny\n"));
  ASSERT_EQ(absl::StrReplaceAll({{R"("format_version":1)", R"("format_version":2,"new":0)"}},
                                &context.objects[v1::OBJECT_ROLE_MANIFEST]),
            1);
  EXPECT_THAT(Sample(0, 1), FailsWith(StatusCode::kFailedPrecondition, "format version 2"));
}

TEST_F(PipelinesTest, RefusesAnUnknownRecipeAndOptionsThatDoNotGoTogether) {
  task.mutable_spec()->set_base_model("some/model");
  EXPECT_THAT(Train("a\nx\n"), FailsWith(StatusCode::kInvalidArgument, "from scratch"));
  task.mutable_spec()->set_recipe("slow");
  EXPECT_THAT(Train("a\nx\n"), FailsWith(StatusCode::kInvalidArgument, "lora, fast"));
}

TEST(SplitRowsTest, KeepsTheCopiesOfARareRowOnOneSide) {
  // Rows 2i and 2i + 1 are equal, and the last 200 all are.
  std::string csv = "a\n";
  for (int row = 0; row < 1000; ++row) absl::StrAppend(&csv, std::min(row / 2, 400), "\n");
  const RowSplit split = SplitRows(ReadTable(csv, "a.csv", {}).value(), /*seed=*/3);
  EXPECT_EQ(split.training.size() + split.validation.size(), 1000);
  const std::set<int64_t> held_out(split.validation.begin(), split.validation.end());
  int64_t common = 0;
  for (const int64_t row : held_out) {
    common += row >= 800;
    EXPECT_TRUE(row >= 800 || held_out.contains(row ^ 1)) << row;
  }
  EXPECT_NEAR(held_out.size(), 100, 20);
  EXPECT_NEAR(common, 20, 12);
}

TEST(CpuQuotaTest, TakesAContainersQuota) {
  const TempFolder folder;
  EXPECT_EQ(UsableCores(folder.Write("half", "50000 100000\n")), 1);
  EXPECT_EQ(UsableCores(folder.Write("none", "max 100000\n")),
            UsableCores(folder.path() / "absent"));
}

}  // namespace
}  // namespace tabgen
