// The evaluating job, from stored objects to a report and its page.

#include "worker/jobs/evaluate_job.h"

#include "tabgen/v1/report_service.pb.h"
#include "tests/status_testing.h"
#include "tests/worker/jobs/memory_task_context.h"
#include "tests/worker/report/report_testing.h"

namespace tabgen {
namespace {

using absl::StatusCode;
using report::FlatsCsv;
using testing::Contains;
using testing::HasSubstr;

class EvaluateJobTest : public testing::Test {
 protected:
  void SetUp() override {
    task.mutable_real()->set_file_name("flats.csv");
    task.mutable_spec()->add_metrics("copies");
    context.objects[v1::OBJECT_ROLE_DATASET] = FlatsCsv(400, 1);
  }

  absl::StatusOr<v1::Report> RunJob() {
    RETURN_IF_ERROR(RunEvaluateJob(task, context).status());
    v1::Report report;
    EXPECT_TRUE(report.ParseFromString(context.objects[v1::OBJECT_ROLE_REPORT]));
    return report;
  }

  // As if the job had trained, and then sampled these rows in one chunk.
  void AddOwnStages(const std::string& csv) {
    const Table rows = ReadTable(csv, "rows.csv", {}).value();
    v1::TableLayout layout;
    for (const TextColumn& column : rows.columns) layout.add_columns()->set_name(column.name);
    context.indexed[v1::OBJECT_ROLE_ROWS] = {
        WriteRowChunk(layout, ToTextCells(rows, 0, rows.row_count())).value()};
    task.set_chunk_count(1);
    task.mutable_train()->set_seed(7);
    v1::Report report;
    report.mutable_training()->set_training_rows(123);
    context.objects[v1::OBJECT_ROLE_REPORT] = report.SerializeAsString();
  }

  v1::EvaluateTask task;
  MemoryTaskContext context;
};

TEST_F(EvaluateJobTest, ScoresEachFileAgainstTheHoldout) {
  task.mutable_holdout()->set_file_name("unseen.csv");
  task.add_synthetic()->set_file_name("copy.csv");
  task.add_synthetic()->set_file_name("fresh.csv");
  context.objects[v1::OBJECT_ROLE_HOLDOUT] = FlatsCsv(90, 2);
  context.indexed[v1::OBJECT_ROLE_SYNTHETIC] = {FlatsCsv(400, 1), FlatsCsv(200, 3)};
  ASSERT_OK_AND_ASSIGN(const v1::Report report, RunJob());
  const v1::Evaluation& evaluation = report.evaluation();
  EXPECT_EQ(evaluation.holdout_rows(), 90);
  EXPECT_EQ(evaluation.scorecards(0).verdict().grade(), v1::GRADE_POOR);
  EXPECT_EQ(evaluation.scorecards(1).verdict().grade(), v1::GRADE_GOOD);
  EXPECT_THAT(context.objects[v1::OBJECT_ROLE_REPORT_PAGE], HasSubstr("fresh.csv"));
}

TEST_F(EvaluateJobTest, ScoresAJobsOwnRowsAgainstThoseThatTrainingHeldOut) {
  AddOwnStages(FlatsCsv(200, 3));
  task.mutable_sample()->add_where();
  ASSERT_OK_AND_ASSIGN(const v1::Report report, RunJob());
  EXPECT_EQ(report.training().training_rows(), 123);
  EXPECT_FALSE(report.evaluation().holdout_seen());
  EXPECT_EQ(report.evaluation().holdout_rows(), 40);
  EXPECT_EQ(report.evaluation().scorecards(0).rows(), 200);
  EXPECT_THAT(report.evaluation().notes(), Contains(HasSubstr("under conditions")));

  task.set_chunk_count(0);
  EXPECT_THAT(RunJob(), FailsWith(StatusCode::kInvalidArgument, "no rows to report on"));
}

}  // namespace
}  // namespace tabgen
