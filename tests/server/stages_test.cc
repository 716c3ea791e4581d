// What imputing and evaluating tasks, and uploaded base models, need from the queue.
#include "absl/strings/str_cat.h"

#include "server/catalog/objects.h"
#include "server/catalog/reports.h"
#include "server/queue/jobs.h"
#include "tests/server/queue_fixture.h"

namespace tabgen {
namespace {

using enum absl::StatusCode;
using StagesTest = QueueTest;

TEST_F(StagesTest, AnImputationResumesAtItsCommittedRows) {
  AddTraining();
  ASSERT_OK(Succeed(Claim()));
  const std::string job = Must(Create("impute { model: 'models/m' dataset: '$0' }")).name();
  ASSERT_OK(Commit(Claim("compute: 'cpu/fp32'"), 0, 3));
  Pass(kLease);
  EXPECT_FALSE(TryClaim("compute: 'cpu/bf16'"));
  const v1::Task task = Claim("compute: 'cpu/fp32'");
  EXPECT_EQ(task.impute().begin_row(), 3);
  EXPECT_EQ(Must(Read(task, v1::OBJECT_ROLE_DATASET)), kTable);
  EXPECT_EQ(Must(Read(task, v1::OBJECT_ROLE_WEIGHTS)), "weights");
  EXPECT_THAT(Finish(task, "success { row_count: 5 }"), FailsWith(kFailedPrecondition, "up to 5"));
  ASSERT_OK(Commit(task, 3, 2));
  ASSERT_OK(Finish(task, "success { row_count: 5 }"));
  EXPECT_EQ(Job(job).state(), v1::JOB_STATE_SUCCEEDED);
  EXPECT_EQ(Job(job).row_count(), 5);
}

TEST_F(StagesTest, AnEvaluationReadsItsFilesAndPublishesAPage) {
  const std::string job =
      Must(Create(absl::StrCat("evaluate { real: '$0' synthetic: ['$0', '",
                               AddDataset(kTenant, "made").name(), "'] holdout: '",
                               AddDataset(kTenant, "held").name(), "' }")))
          .name();
  const v1::Task task = Claim();
  EXPECT_EQ(Must(Read(task, v1::OBJECT_ROLE_HOLDOUT)), "held");
  EXPECT_EQ(Must(Read(task, v1::OBJECT_ROLE_SYNTHETIC, 1)), "made");
  EXPECT_THAT(Read(task, v1::OBJECT_ROLE_SYNTHETIC, 2), FailsWith(kPermissionDenied, "SYNTHETIC"));
  EXPECT_THAT(Succeed(task), FailsWith(kFailedPrecondition, "pages"));
  ASSERT_OK(Write(task, v1::OBJECT_ROLE_REPORT_PAGE, "<html>"));
  ASSERT_OK(Succeed(task));
  std::string page;
  ASSERT_OK(SendReportPage(*storage_, {kTenant, Job(job).report()}, AppendTo(page)));
  EXPECT_EQ(page, "<html>");
}

TEST_F(StagesTest, AJobEvaluatesItsOwnRowsOnceTheyAreComplete) {
  const std::string job = AddTraining("sample {} evaluate {}");
  const v1::Task training = Claim();
  std::string validations;
  for (int step = 1; step <= 150; ++step) {
    absl::StrAppend(&validations, "validations { step: ", step, " }");
  }
  ASSERT_OK(Beat(training, validations));
  ASSERT_OK(Succeed(training));
  while (const auto shard = TryClaim("kinds: TASK_KIND_SAMPLE")) ASSERT_OK(Succeed(*shard));
  EXPECT_TRUE(Job(job).rows_complete());

  const v1::Task task = Claim();
  EXPECT_EQ(task.evaluate().chunk_count(), 3);
  ASSERT_EQ(task.evaluate().validations_size(), 75);
  EXPECT_EQ(task.evaluate().validations(74).step(), 150);
  EXPECT_EQ(Must(Read(task, v1::OBJECT_ROLE_ROWS, 2)), NumberedRows(task, 20, 5).chunk());
  EXPECT_EQ(Must(Read(task, v1::OBJECT_ROLE_MANIFEST)), "manifest");
  EXPECT_THAT(Read(task, v1::OBJECT_ROLE_WEIGHTS), FailsWith(kPermissionDenied, "WEIGHTS"));
  ASSERT_OK(Write(task, v1::OBJECT_ROLE_REPORT_PAGE, "<html>"));
  ASSERT_OK(Succeed(task));
  EXPECT_EQ(Job(job).state(), v1::JOB_STATE_SUCCEEDED);
  EXPECT_EQ(StoredFiles(role::kReport), 1);
}

TEST_F(StagesTest, ATrainingNeedsItsUploadedBaseModel) {
  const std::string file = AddDataset(kTenant, "config").name();
  const std::string job =
      Must(Create("train { dataset: '$0' base_model_files: '" + file + "' }")).name();
  EXPECT_EQ(Must(Read(Claim(), v1::OBJECT_ROLE_BASE_MODEL_FILE)), "config");
  ASSERT_OK(DeleteDataset(*storage_, {kTenant, file}));
  EXPECT_EQ(Job(job).state(), v1::JOB_STATE_CANCELLED);
}

}  // namespace
}  // namespace tabgen
