// Claims, fencing, attempts, and the ways in which a lease ends.
#include "server/catalog/collection.h"
#include "server/queue/attempt_end.h"
#include "server/queue/jobs.h"
#include "server/queue/task_objects.h"
#include "tests/server/queue_fixture.h"

namespace tabgen {
namespace {

using enum absl::StatusCode;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kPassingError =
    "failure { retryable: true failure { code: 14 message: 'hub' } }";

TEST_F(QueueTest, AnAcknowledgedJobSurvivesARestart) {
  const std::string job = AddProfile();
  Restart();
  const v1::Task task = Claim();
  EXPECT_EQ(task.job(), job);
  EXPECT_EQ(task.profile().dataset().file_name(), "t.csv");
  EXPECT_EQ(Must(Read(task, v1::OBJECT_ROLE_DATASET)), kTable);
  EXPECT_EQ(Job(job).state(), v1::JOB_STATE_RUNNING);
  ASSERT_OK(Succeed(task));
  EXPECT_EQ(Job(job).state(), v1::JOB_STATE_SUCCEEDED);
  EXPECT_TRUE(Job(job).has_end_time());
}

TEST_F(QueueTest, TasksGoOutOldestFirstAndOnlyOnce) {
  const std::string first = AddTraining();
  const std::string second = AddProfile();
  EXPECT_EQ(Claim().job(), first);
  EXPECT_EQ(Claim().job(), second);
  EXPECT_FALSE(TryClaim());
}

TEST_F(QueueTest, ShortJobsDoNotWaitBehindTraining) {
  AddTraining();
  const std::string profile = AddProfile();
  EXPECT_EQ(Claim("kinds: [TASK_KIND_PROFILE, TASK_KIND_SAMPLE]").job(), profile);
  EXPECT_THAT(Depths(),
              ElementsAre("profile any: 0 queued, 1 running", "train any: 1 queued, 0 running"));
}

TEST_F(QueueTest, ARepeatedClaimReturnsTheSameLease) {
  AddProfile();
  AddProfile();
  const v1::Task task = Claim("request_id: 'r'");
  EXPECT_EQ(Claim("request_id: 'r'").lease().token(), task.lease().token());
  EXPECT_NE(Claim("request_id: 'r' worker_id: 'other'").job(), task.job());
}

TEST_F(QueueTest, HeartbeatsKeepALeaseAndCarryProgress) {
  const std::string job = AddTraining();
  const v1::Task task = Claim();
  for (int i = 0; i < 5; ++i) {
    Pass(kLease * 0.8);
    ASSERT_OK(Beat(task, "progress { phase: PHASE_TRAINING done: 7 }"));
  }
  EXPECT_EQ(Job(job).progress().done(), 7);
  EXPECT_EQ(Job(job).failed_attempts(), 0);
}

TEST_F(QueueTest, AStaleTokenChangesNothing) {
  const std::string job = AddTraining();
  const v1::Task stale = Claim();
  ASSERT_OK(Write(stale, v1::OBJECT_ROLE_WEIGHTS, "stale"));
  v1::WriteObjectRequest header;
  *header.mutable_lease() = stale.lease();
  header.set_role(v1::OBJECT_ROLE_CHECKPOINT);
  auto in_flight = std::make_optional(Must(TaskOutput::Begin(*storage_, header)));
  Pass(kLease);
  EXPECT_EQ(Job(job).state(), v1::JOB_STATE_QUEUED);

  const v1::Task current = Claim();
  EXPECT_THAT(in_flight->Commit(), FailsWith(kAborted, "lease"));
  in_flight.reset();
  EXPECT_THAT(Beat(stale), FailsWith(kAborted, "lease"));
  EXPECT_THAT(Read(stale, v1::OBJECT_ROLE_DATASET), FailsWith(kAborted, "lease"));
  EXPECT_THAT(Write(stale, v1::OBJECT_ROLE_REPORT, ""), FailsWith(kAborted, "lease"));
  EXPECT_THAT(Finish(stale, "release {}"), FailsWith(kAborted, "lease"));
  EXPECT_EQ(StoredFiles(role::kWeights) + StoredFiles(role::kCheckpoint), 0);
  ASSERT_OK(Succeed(current));
  EXPECT_EQ(Job(job).failed_attempts(), 1);
}

TEST_F(QueueTest, AnEmptyTokenIsNotTheLeaseOfAQueuedTask) {
  AddProfile();
  v1::Task task = Claim();
  ASSERT_OK(Finish(task, "release {}"));
  task.mutable_lease()->clear_token();
  EXPECT_THAT(Beat(task), FailsWith(kAborted, "lease"));
}

TEST_F(QueueTest, AJobThatKillsWorkersFails) {
  const std::string job = AddProfile();
  for (int i = 0; i < kMaxAttempts; ++i) {
    Claim();
    ASSERT_OK(ReapWorker(database(), "another", "exited"));
    EXPECT_EQ(Job(job).state(), v1::JOB_STATE_RUNNING);
    ASSERT_OK(ReapWorker(database(), "w", "was ended by signal 9"));
  }
  EXPECT_EQ(Job(job).state(), v1::JOB_STATE_FAILED);
  EXPECT_EQ(Job(job).failed_attempts(), kMaxAttempts);
  EXPECT_THAT(Job(job).failure().message(),
              testing::AllOf(HasSubstr("worker died"), HasSubstr("signal 9"), HasSubstr("memory")));
  EXPECT_FALSE(TryClaim());
}

TEST_F(QueueTest, BadInputIsNeverRetried) {
  const std::string job = AddProfile();
  ASSERT_OK(Finish(Claim(), "failure { failure { code: 3 message: 'line 2 is ragged' } }"));
  EXPECT_EQ(Job(job).state(), v1::JOB_STATE_FAILED);
  EXPECT_EQ(Job(job).failure().code(), 3);
  EXPECT_EQ(Job(job).failure().message(), "line 2 is ragged");
  EXPECT_FALSE(TryClaim());
}

TEST_F(QueueTest, APassingErrorIsRetriedAfterAPause) {
  const std::string job = AddProfile();
  for (int i = 0; i < kMaxAttempts; ++i) {
    const v1::Task task = Claim();
    ASSERT_OK(Finish(task, kPassingError));
    ASSERT_OK(Finish(task, kPassingError));
    EXPECT_FALSE(TryClaim());
    Pass(kLease);
  }
  EXPECT_EQ(Job(job).failed_attempts(), kMaxAttempts);
  EXPECT_EQ(Job(job).failure().message(), "gave up after 3 attempts: hub");
}

TEST_F(QueueTest, HandingBackIsFreeAndKeepsTheCheckpoint) {
  const std::string job = AddTraining();
  v1::Task task = Claim();
  EXPECT_THAT(Read(task, v1::OBJECT_ROLE_CHECKPOINT), FailsWith(kNotFound, "CHECKPOINT"));
  for (int i = 0; i < 2 * kMaxAttempts; ++i) {
    ASSERT_OK(Write(task, v1::OBJECT_ROLE_CHECKPOINT, std::to_string(i)));
    ASSERT_OK(Finish(task, "release {}"));
    task = Claim();
    EXPECT_EQ(Must(Read(task, v1::OBJECT_ROLE_CHECKPOINT)), std::to_string(i));
  }
  EXPECT_EQ(Job(job).failed_attempts(), 0);
  Pass(kLease);
  task = Claim();
  EXPECT_EQ(Must(Read(task, v1::OBJECT_ROLE_CHECKPOINT)), "5");
  EXPECT_EQ(StoredFiles(role::kCheckpoint), 1);
  ASSERT_OK(Succeed(task));
  EXPECT_EQ(StoredFiles(role::kCheckpoint), 0);
}

TEST_F(QueueTest, ALeaseOutlastsAnOutage) {
  const std::string job = AddTraining();
  const v1::Task task = Claim();
  now_ += absl::Hours(1);
  Restart();
  Pass(kLease / 2);
  ASSERT_OK(Beat(task));
  // The worker has been heard from since, so this silence is its own.
  Pass(kLease);
  EXPECT_EQ(Job(job).failed_attempts(), 1);
}

TEST_F(QueueTest, ALeaseLostToAnOutageCostsNoAttempt) {
  const std::string job = AddTraining();
  for (int i = 0; i < 2 * kMaxAttempts; ++i) {
    Claim();
    now_ += absl::Hours(1);  // The server is paused, and makes no sweep.
    Pass(2 * kLease);
  }
  EXPECT_EQ(Job(job).state(), v1::JOB_STATE_QUEUED);
  EXPECT_EQ(Job(job).failed_attempts(), 0);
}

TEST_F(QueueTest, AnotherServerEndsTheLeasesOfADeadOneAtNoCost) {
  const std::string job = AddTraining();
  Claim();
  reaper_.emplace(database(), LeaseTerms{.server = "another", .duration = kLease});
  Pass(2 * kLease);
  EXPECT_EQ(Job(job).state(), v1::JOB_STATE_QUEUED);
  EXPECT_EQ(Job(job).failed_attempts(), 0);
}

TEST_F(QueueTest, TheTasksOfADeadServersWorkersAreFreeAtOnce) {
  const std::string job = AddTraining();
  AddProfile();
  Claim("worker_id: 'folder-1'");
  const v1::Task outside = Claim("worker_id: 'elsewhere'");
  Restart();
  ASSERT_OK(ReleaseWorkers(database(), "folder-"));
  EXPECT_EQ(Claim().job(), job);
  EXPECT_EQ(Job(job).failed_attempts(), 0);
  EXPECT_OK(Beat(outside));
}

TEST_F(QueueTest, AStalledTaskLosesItsLeaseAndABusyOneKeepsIt) {
  AddTraining();
  AddProfile();
  const v1::Task stalled = Claim("worker_id: 'stuck'");
  const v1::Task busy = Claim();
  std::vector<std::string> reported;
  int beats = 0;
  for (; reported.empty(); reported = Pass(kLease / 2)) {
    ASSERT_OK(Beat(stalled, "activity: 1"));
    ASSERT_OK(Beat(busy, "activity: " + std::to_string(++beats)));
    ASSERT_LE(beats * kLease / 2, kStallLimit);
  }
  EXPECT_EQ(beats * kLease / 2, kStallLimit);
  EXPECT_THAT(reported, ElementsAre("stuck"));
  EXPECT_THAT(Beat(stalled), FailsWith(kAborted, "lease"));
  EXPECT_OK(Beat(busy));
}

TEST_F(QueueTest, CancellingIsDurableAndEndsTheLease) {
  const std::string job = AddTraining();
  const v1::Task task = Claim();
  ASSERT_OK(Write(task, v1::OBJECT_ROLE_CHECKPOINT, "state"));
  EXPECT_EQ(Must(CancelJob(*storage_, {kTenant, job})).state(), v1::JOB_STATE_CANCELLED);
  Restart();
  EXPECT_THAT(Beat(task), FailsWith(kAborted, "ended"));
  EXPECT_FALSE(TryClaim());
  EXPECT_EQ(StoredFiles(role::kCheckpoint), 0);
}

TEST_F(QueueTest, CancellingLeavesAnEndedJobAlone) {
  const std::string job = AddProfile();
  ASSERT_OK(Succeed(Claim()));
  EXPECT_EQ(Must(CancelJob(*storage_, {kTenant, job})).state(), v1::JOB_STATE_SUCCEEDED);
}

TEST_F(QueueTest, TrainingPublishesOnceAndQueuesTheSample) {
  const std::string job = AddTraining("sample {}");
  const v1::Task task = Claim();
  ASSERT_OK(Succeed(task));
  ASSERT_OK(Finish(task, "success {}"));
  Restart();

  EXPECT_EQ(Job(job).model(), "models/m");
  EXPECT_EQ(Job(job).report(), "reports/" + std::string(IdOf(job)));
  const v1::Model model = Must(kModels.Get(database(), {kTenant, "models/m"}));
  EXPECT_EQ(model.dataset(), dataset_);
  EXPECT_EQ(model.size_bytes(), std::string_view("manifestweights").size());
  const v1::Task shard = Claim();
  EXPECT_EQ(shard.sample().spec().rows(), kTableRows);
  EXPECT_TRUE(shard.sample().spec().has_seed());
  EXPECT_EQ(Must(Read(shard, v1::OBJECT_ROLE_WEIGHTS)), "weights");
}

TEST_F(QueueTest, ASuccessWithAnOutputMissingPublishesNothing) {
  const std::string job = AddTraining();
  const v1::Task task = Claim();
  ASSERT_OK(Write(task, v1::OBJECT_ROLE_REPORT, ""));
  ASSERT_OK(Write(task, v1::OBJECT_ROLE_MANIFEST, "manifest"));
  EXPECT_THAT(Finish(task, "success { model { row_count: 1 shard_rows: 1 } }"),
              FailsWith(kFailedPrecondition, "weights"));
  EXPECT_EQ(Job(job).report(), "");
  EXPECT_THAT(kModels.Get(database(), {kTenant, "models/m"}), FailsWith(kNotFound, "models/m"));
  EXPECT_OK(Succeed(task));
}

TEST_F(QueueTest, AWorkerReachesOnlyTheObjectsOfItsTask) {
  AddSample(1);
  AddProfile();
  const v1::Task shard = Claim();
  const v1::Task profile = Claim();
  EXPECT_THAT(Read(shard, v1::OBJECT_ROLE_DATASET), FailsWith(kPermissionDenied, "DATASET"));
  EXPECT_THAT(Write(shard, v1::OBJECT_ROLE_WEIGHTS, ""), FailsWith(kPermissionDenied, "WEIGHTS"));
  EXPECT_THAT(Read(profile, v1::OBJECT_ROLE_WEIGHTS), FailsWith(kPermissionDenied, "WEIGHTS"));
  EXPECT_THAT(Write(profile, v1::OBJECT_ROLE_DATASET, ""), FailsWith(kPermissionDenied, "DATASET"));
  EXPECT_THAT(Commit(profile, 0, 1), FailsWith(kOutOfRange, "cannot commit"));
}

}  // namespace
}  // namespace tabgen
