// Which worker gets which task: placement, priorities, fair shares and quotas.
#include <future>
#include <map>

#include "absl/strings/str_cat.h"

#include "server/catalog/upload.h"
#include "server/errors.h"
#include "server/queue/jobs.h"
#include "tests/server/queue_fixture.h"

namespace tabgen {
namespace {

using enum absl::StatusCode;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class SchedulerTest : public QueueTest {
 protected:
  // `scheduling` is a Scheduling's fields as text.
  std::string AddScheduled(const std::string& scheduling, const std::string& stage = "profile",
                           const std::string& owner = kTenant) {
    const std::string job =
        Must(Submit(absl::StrCat("spec { ", stage, " { dataset: '$0' } } scheduling { ", scheduling,
                                 " }"),
                    owner))
            .name();
    owners_[job] = owner;
    return job;
  }

  // How many of the next claims go to each tenant, while none of them ends.
  std::map<std::string, int> Shares(int claims) {
    std::map<std::string, int> shares;
    for (int i = 0; i < claims; ++i) ++shares[owners_.at(Claim().job())];
    return shares;
  }

  std::map<std::string, std::string> owners_;
};

TEST_F(SchedulerTest, AJobWaitsForItsDeviceWithoutHoldingUpOthers) {
  const std::string on_gpu = AddScheduled("device: 'cuda'", "train");
  const std::string anywhere = AddScheduled("", "train");
  EXPECT_EQ(Claim("compute: 'cpu/fp32'").job(), anywhere);
  EXPECT_FALSE(TryClaim("compute: 'cpu/fp32'"));
  EXPECT_EQ(Job(on_gpu).progress().detail(), "needs a cuda worker");
  EXPECT_THAT(Depths(), testing::Contains("train cuda: 1 queued, 0 running"));
  EXPECT_EQ(Claim("compute: 'cuda/bf16'").job(), on_gpu);
  EXPECT_EQ(Job(on_gpu).progress().detail(), "");
}

TEST_F(SchedulerTest, AJobGoesToAWorkerWithEnoughMemory) {
  const std::string large = AddScheduled("memory_bytes: 4294967296");
  EXPECT_THAT(Job(large).progress().detail(), HasSubstr("4 GiB"));
  EXPECT_FALSE(TryClaim("memory_bytes: 4294967295"));
  EXPECT_EQ(Claim("memory_bytes: 4294967296").job(), large);

  AddProfile();
  EXPECT_FALSE(TryClaim(absl::StrCat("memory_bytes: ", 3 * kTable.size() - 1)));
  EXPECT_TRUE(TryClaim(absl::StrCat("memory_bytes: ", 3 * kTable.size())));
}

TEST_F(SchedulerTest, AHigherPriorityGoesFirstWhateverItsKind) {
  const std::string low = AddScheduled("priority: -1");
  const std::string older = AddScheduled("");
  const std::string newer = AddScheduled("");
  const std::string high = AddScheduled("priority: 100", "train");
  for (const std::string& job : {high, older, newer, low}) EXPECT_EQ(Claim().job(), job);
}

TEST_F(SchedulerTest, BadWishesAreRefused) {
  const std::string spec = "spec { profile { dataset: '$0' } } scheduling ";
  EXPECT_THAT(Submit(spec + "{ priority: 101 }"), FailsWith(kInvalidArgument, "priority"));
  EXPECT_THAT(Submit(spec + "{ device: 'tpu' }"), FailsWith(kInvalidArgument, "cpu or cuda"));
  EXPECT_THAT(Submit(spec + "{ memory_bytes: -1 }"), FailsWith(kInvalidArgument, "negative"));
}

TEST_F(SchedulerTest, WorkersAreSharedByWeightAndNotByAgeOrPriority) {
  policy_ = Must(Policy::Parse(R"({"tenants": [{"name": "heavy", "weight": 3}]})"));
  for (int i = 0; i < 8; ++i) AddScheduled("priority: 100", "profile", "light");
  for (int i = 0; i < 8; ++i) AddScheduled("", "profile", "heavy");
  EXPECT_THAT(Shares(8), ElementsAre(Pair("heavy", 6), Pair("light", 2)));
  // No worker stays idle for the sake of a share.
  EXPECT_THAT(Shares(8), ElementsAre(Pair("heavy", 2), Pair("light", 6)));
}

TEST_F(SchedulerTest, TenantsTakeTurnsOnOneWorker) {
  for (const char* owner : {"a", "a", "a", "b", "b"}) AddScheduled("", "profile", owner);
  std::string turns;
  while (const auto task = TryClaim()) {
    turns += owners_.at(task->job());
    ASSERT_OK(Succeed(*task));
  }
  EXPECT_EQ(turns, "ababa");
}

TEST_F(SchedulerTest, WorkersThatRunSideBySideGetEachTaskOnce) {
  constexpr int kShards = 15;
  const std::array jobs = {AddSample(kShards * kShardRows), AddSample(kShards * kShardRows)};
  const auto work = [&] {
    int shards = 0;
    while (!HasFailure() && !(Job(jobs[0]).has_end_time() && Job(jobs[1]).has_end_time())) {
      if (const auto task = TryClaim()) {
        EXPECT_OK(Succeed(*task));
        ++shards;
      }
    }
    return shards;
  };
  std::array<std::future<int>, 6> workers;
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  int shards = 0;
  for (auto& worker : workers) shards += worker.get();
  EXPECT_EQ(shards, 2 * kShards);
  for (const std::string& job : jobs) EXPECT_EQ(Job(job).row_count(), kShards * kShardRows);
}

class QuotaTest : public QueueTest {
 protected:
  void Limit(const std::string& quota, int64_t limit) {
    policy_ = Must(Policy::Parse(absl::StrCat(R"({"tenants": [{"name": "default", "quota": {")",
                                              quota, "\": ", limit, "}}]}")));
  }
};

TEST_F(QuotaTest, FurtherJobsWaitForARunningOneButItsShardsDoNot) {
  const std::string sample = AddSample(2 * kShardRows);
  const std::string profile = AddProfile();
  Limit("running_jobs", 1);
  const std::array shards = {Claim(), Claim()};
  EXPECT_EQ(shards[1].job(), sample);
  EXPECT_FALSE(TryClaim());
  const std::string theirs = Must(Submit("spec { profile { dataset: '$0' } }", "other")).name();
  EXPECT_EQ(Claim().job(), theirs);
  for (const v1::Task& shard : shards) ASSERT_OK(Succeed(shard));
  EXPECT_EQ(Claim().job(), profile);
}

TEST_F(QuotaTest, AFullQueuePushesBackUntilAJobEnds) {
  Limit("unfinished_jobs", 1);
  const std::string spec = "profile { dataset: '$0' }";
  ASSERT_OK(Create(spec, "first"));
  const absl::Status refusal = Create(spec).status();
  EXPECT_THAT(refusal, FailsWith(kResourceExhausted, "1 unfinished_jobs"));
  EXPECT_TRUE(SaysRetryLater(refusal));
  EXPECT_OK(Create(spec, "first"));
  ASSERT_OK(Succeed(Claim()));
  EXPECT_OK(Create(spec));
}

TEST_F(QuotaTest, RowsAreRefusedAsSoonAsTheirNumberIsKnown) {
  Limit("rows_per_job", kTableRows - 1);
  const std::string job = AddTraining("sample {}");
  ASSERT_OK(Succeed(Claim()));
  ASSERT_OK(Commit(Claim(), 0, 1));
  EXPECT_THAT(Job(job).failure().message(), HasSubstr("rows_per_job"));
  EXPECT_EQ(StoredFiles(role::kRows), 0);
  EXPECT_THAT(Create("sample { model: 'models/m' }"),
              FailsWith(kResourceExhausted, "rows_per_job"));
  EXPECT_FALSE(TryClaim());
  AddSample(kTableRows - 1);
}

TEST_F(QuotaTest, StoredBytesLimitUploadsUntilSomethingIsDeleted) {
  Limit("stored_bytes", std::ssize(kTable) + 3);
  const auto upload = [&](const std::string& size, std::string_view bytes) -> absl::Status {
    const auto header = FromText<v1::UploadHeader>("file_name: 't.csv' " + size);
    ASSIGN_OR_RETURN(Upload stream, Upload::Begin(*storage_, tenant(), header));
    RETURN_IF_ERROR(stream.Append(bytes));
    return stream.Complete().status();
  };
  EXPECT_THAT(upload("size_bytes: 4", ""), FailsWith(kResourceExhausted, "stored_bytes"));
  EXPECT_THAT(upload("", "abcd"), FailsWith(kResourceExhausted, "stored_bytes"));
  EXPECT_EQ(StoredFiles(role::kDataset), 1);
  ASSERT_OK(upload("", "abc"));
  EXPECT_THAT(Create("profile { dataset: '$0' }"), FailsWith(kResourceExhausted, "stored_bytes"));
  ASSERT_OK(DeleteDataset(*storage_, {kTenant, dataset_}));
  EXPECT_OK(upload("", "abcd"));
}

TEST_F(QuotaTest, RowsThatDoNotFitFailTheirJob) {
  const std::string job = AddSample(1);
  Limit("stored_bytes", 100);
  ASSERT_OK(Commit(Claim(), 0, 1));
  EXPECT_THAT(Job(job).failure().message(), HasSubstr("stored_bytes"));
}

}  // namespace
}  // namespace tabgen
