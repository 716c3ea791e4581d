// The queue's promises, kept by the real programs.
#include <csignal>
#include <string>

#include "tests/e2e/service_test.h"

namespace tabgen {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kResumed = "resumed from the checkpoint of step ";

class QueueTest : public ServiceTest {
 protected:
  // Enough for several shards, and for a signal to land among them.
  static constexpr int64_t kManyRows = 300'000;

  static Arguments SampleMany() {
    return {"sample", "orders", "--rows", std::to_string(kManyRows), "--seed", "5"};
  }

  void AwaitFirstRows(const std::string& job) const {
    AwaitJob(job, [](const v1::Job& now) { return now.row_count() > 0; });
  }

  // Checks that a client got the rows that an undisturbed job makes.
  void ExpectTheSeedsRows(const Outcome& fetched) const {
    ASSERT_THAT(fetched, Succeeds());
    ExpectOrders(fetched.out, kManyRows);
    EXPECT_TRUE(fetched.out == RunClient(SampleMany()).out);
  }

  // Signals the only worker in mid-training, and returns the job as another worker has finished it.
  v1::Job ReplaceWorkerInTraining(int signal) {
    StartServer(0);
    Process first = StartWorker();
    const std::string job = Detach(LongSubmit("3s"));
    const int64_t step = AwaitTraining(job).progress().done();
    first.Signal(signal);
    EXPECT_EQ(first.Wait().status, signal == SIGKILL ? -SIGKILL : 0);
    EXPECT_EQ(JobNow(job).model(), "");

    Process second = StartWorker();
    // A worker that is asked to stop saves its last step.
    EXPECT_GE(std::stoll(second.AwaitLog(kResumed)), signal == SIGKILL ? 1 : step);
    ExpectOrders(RunClient({"jobs", "fetch", job}).out, kTableRows);
    return JobNow(job);
  }
};

TEST_F(QueueTest, TrainingResumesAfterItsWorkerIsKilled) {
  EXPECT_EQ(ReplaceWorkerInTraining(SIGKILL).failed_attempts(), 1);
}

TEST_F(QueueTest, AWorkerHandsTrainingBackAtNoCost) {
  EXPECT_EQ(ReplaceWorkerInTraining(SIGTERM).failed_attempts(), 0);
}

TEST_F(QueueTest, SubmitOutlivesAServerThatIsKilledInTraining) {
  StartServer();
  Process submit(ClientCommand(LongSubmit("3s")));
  submit.AwaitLog("Started ");
  const std::string job = Api().ListJobs()->front().name();
  AwaitTraining(job);
  server->Signal(SIGKILL);
  submit.AwaitLog("The server has gone away");

  StartServer();
  EXPECT_GT(std::stoll(server->AwaitLog(kResumed)), 0);
  const Outcome outcome = submit.Wait();
  ASSERT_THAT(outcome, Succeeds());
  ExpectOrders(outcome.out, kTableRows);
  EXPECT_EQ(JobNow(job).failed_attempts(), 0);
  EXPECT_EQ(Api().ListModels()->size(), 1);
}

TEST_F(QueueTest, SamplingGivesTheSameRowsAfterItsWorkerIsKilled) {
  StartServer(0);
  Process first = StartWorker();
  TrainModel();
  const std::string job = Detach(SampleMany());
  AwaitFirstRows(job);
  first.Signal(SIGKILL);
  first.Wait();
  EXPECT_LT(JobNow(job).row_count(), kManyRows);

  const Process second = StartWorker();
  ExpectTheSeedsRows(RunClient({"jobs", "fetch", job}));
}

TEST_F(QueueTest, ARowStreamOutlivesAServerThatIsKilledInSampling) {
  StartServer();
  TrainModel();
  Process sample(ClientCommand(SampleMany()));
  sample.AwaitLog("waiting for rows");
  const std::string job = Api().ListJobs()->front().name();
  AwaitFirstRows(job);
  server->Signal(SIGKILL);
  sample.AwaitLog("The server has gone away");

  StartServer(0);
  EXPECT_LT(JobNow(job).row_count(), kManyRows);
  const Process worker = StartWorker();
  ExpectTheSeedsRows(sample.Wait());
}

TEST_F(QueueTest, ASeedGivesTheSameRowsAfterARestartAndOnTwoWorkers) {
  StartServer();
  TrainModel();
  const std::string rows = RunClient(SampleMany()).out;
  const std::string few = RunClient({"sample", "orders", "--rows", "10", "--seed", "5"}).out;
  ExpectOrders(few, 10);
  EXPECT_TRUE(rows.starts_with(few));
  EXPECT_NE(RunClient({"sample", "orders", "--rows", "10", "--seed", "6"}).out, few);
  server->Signal(SIGTERM);
  EXPECT_THAT(server->Wait(), Succeeds());

  StartServer(0);
  Process first = StartWorker();
  Process second = StartWorker();
  first.AwaitLog("works for");
  second.AwaitLog("works for");
  EXPECT_TRUE(RunClient(SampleMany()).out == rows);
  EXPECT_THAT(first.Log(), HasSubstr("starting to sample"));
  EXPECT_THAT(second.Log(), HasSubstr("starting to sample"));
}

TEST_F(QueueTest, ShortJobsPassTrainingAndCancellingFreesItsWorker) {
  StartServer();
  TrainModel();
  const std::string job = Detach(LongSubmit("10m"));
  Process fetch(ClientCommand({"jobs", "fetch", job, "--out", Path("out.csv")}));
  AwaitTraining(job);
  ExpectOrders(RunClient({"sample", "orders", "--rows", "5"}).out, 5);
  EXPECT_THAT(RunClient({"profile", table}), Succeeds());
  EXPECT_EQ(JobNow(job).state(), v1::JOB_STATE_RUNNING);

  EXPECT_THAT(RunClient({"jobs", "cancel", job}), Succeeds());
  EXPECT_THAT(fetch.Wait(), FailsSaying("cancelled"));
  EXPECT_FALSE(std::filesystem::exists(Path("out.csv")));
  EXPECT_THAT(RunClient(QuickSubmit()), Succeeds());
  EXPECT_EQ(JobNow(job).state(), v1::JOB_STATE_CANCELLED);
}

}  // namespace
}  // namespace tabgen
