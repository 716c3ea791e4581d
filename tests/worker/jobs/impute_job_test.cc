// The imputing job, from a file with gaps to the same file without them.

#include "absl/strings/str_cat.h"

#include "tests/status_testing.h"
#include "tests/worker/coded_table.h"
#include "tests/worker/jobs/memory_task_context.h"
#include "worker/jobs/sample_job.h"
#include "worker/jobs/train_job.h"

namespace tabgen {
namespace {

using absl::StatusCode;
using testing::MatchesRegex;

class ImputeJobTest : public testing::Test {
 protected:
  // Only a lorry has a trailer, and it weighs about ten times what a car does.
  void SetUp() override {
    v1::TrainTask task;
    task.mutable_spec()->set_recipe("fast");
    context.objects[v1::OBJECT_ROLE_DATASET] =
        RandomCsv("kind,weight,trailer", 1500, [](const Below& below) {
          return below(4) == 0 ? absl::StrCat("lorry,", 9000 + below(9000), ",", 5 + below(9))
                               : absl::StrCat("car,", 900 + below(900), ",");
        });
    ASSERT_OK(RunTrainJob(task, {}, context));
  }

  absl::StatusOr<std::string> Impute(const std::string& csv, int64_t begin = 0) {
    v1::ImputeTask task;
    task.set_begin_row(begin);
    context.objects[v1::OBJECT_ROLE_DATASET] = csv;
    context.csv.clear();
    RETURN_IF_ERROR(SampleJobRunner({}).Run(task, context).status());
    return context.csv;
  }

  MemoryTaskContext context;
};

TEST_F(ImputeJobTest, FillsOnlyTheGapsFromTheRestOfTheRow) {
  // The last rows have a label that the model never saw, and a number beyond its range.
  EXPECT_THAT(*Impute("note;trailer;weight;kind\n"
                      "a;7;15000;\n"
                      ";;1000;\n"
                      "c;;NA;lorry\n"
                      "d;;;car\n"
                      "e;9;;tank\n"
                      "f;6;99999;\n"),
              MatchesRegex("note;trailer;weight;kind\n"
                           "a;7;15000;lorry\n"
                           ";;1000;car\n"
                           "c;[0-9]+;1[2-4][0-9]{3};lorry\n"
                           "d;;1[2-4][0-9]{2};car\n"
                           "e;9;1[2-4][0-9]{3};tank\n"
                           "f;6;99999;lorry\n"));

  const std::string csv = RandomCsv("kind,weight,trailer", 700, [](const Below& below) {
    return below(2) == 0 ? "lorry,," : ",950,";
  });
  const std::string whole = *Impute(csv);
  const std::string resumed = *Impute(csv, 333);
  EXPECT_EQ(std::ranges::count(resumed, '\n'), 700 - 333);
  EXPECT_TRUE(whole.ends_with(resumed));

  EXPECT_THAT(Impute("kind,weight\ncar,\n"),
              FailsWith(StatusCode::kInvalidArgument, "no column \"trailer\""));
  EXPECT_THAT(Impute("kind,weight,trailer\n,heavy,\n"),
              FailsWith(StatusCode::kInvalidArgument, "another format"));
}

}  // namespace
}  // namespace tabgen
