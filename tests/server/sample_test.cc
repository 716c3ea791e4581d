// Shards, committed rows, and what readers and watchers see.
#include "server/queue/job_watcher.h"
#include "server/queue/jobs.h"
#include "server/queue/row_reader.h"
#include "server/queue/task_objects.h"
#include "tests/server/queue_fixture.h"

namespace tabgen {
namespace {

using enum absl::StatusCode;

// All that a reader can get without waiting.
absl::StatusOr<std::string> Drain(RowReader& reader) {
  std::string text;
  while (true) {
    ASSIGN_OR_RETURN(const auto response, reader.Next());
    if (!response.has_value()) return text;
    text += response->data();
  }
}

class SampleTest : public QueueTest {
 protected:
  RowReader Reader(const std::string& job, int64_t offset = 0,
                   v1::RowFormat format = v1::ROW_FORMAT_CSV) {
    v1::StreamRowsRequest request;
    request.set_name(job);
    request.set_format(format);
    request.set_row_offset(offset);
    return RowReader(*storage_, kTenant, request);
  }
};

TEST_F(SampleTest, ReadersGetCommittedRowsInOrderWhicheverShardEndsFirst) {
  const std::string job = AddSample(25);
  const std::array shards = {Claim(), Claim(), Claim()};
  EXPECT_FALSE(TryClaim());
  EXPECT_EQ(shards[2].sample().begin_row(), 20);
  EXPECT_EQ(shards[2].sample().end_row(), 25);
  RowReader reader = Reader(job);

  ASSERT_OK(Succeed(shards[1]));
  EXPECT_EQ(Must(Drain(reader)), "");
  ASSERT_OK(Succeed(shards[0]));
  EXPECT_EQ(Must(Drain(reader)), "n\n" + NumberedLines(0, 20));
  EXPECT_FALSE(reader.done());
  ASSERT_OK(Succeed(shards[2]));
  EXPECT_EQ(Must(Drain(reader)), NumberedLines(20, 5));
  EXPECT_TRUE(reader.done());
  EXPECT_EQ(Job(job).row_count(), 25);
}

TEST_F(SampleTest, AReaderResumesFromAnyRow) {
  const std::string job = AddSample(20);
  while (const auto shard = TryClaim()) ASSERT_OK(Succeed(*shard));
  for (const int offset : {1, 10, 13, 20}) {
    RowReader reader = Reader(job, offset);
    EXPECT_EQ(Must(Drain(reader)), NumberedLines(offset, 20 - offset));
    EXPECT_TRUE(reader.done());
  }
  EXPECT_THAT(Reader(job, 21).Next(), FailsWith(kOutOfRange, "row_offset"));
  EXPECT_THAT(Reader(job, -1).Next(), FailsWith(kOutOfRange, "row_offset"));
  EXPECT_THAT(Reader(AddProfile()).Next(), FailsWith(kFailedPrecondition, "makes no rows"));
}

TEST_F(SampleTest, AReaderGetsTheRowsSoFarAndThenTheJobsError) {
  RowReader reader = Reader(AddSample(10));
  const v1::Task shard = Claim();
  ASSERT_OK(Commit(shard, 0, 4));
  ASSERT_OK(Finish(shard, "failure { failure { code: 9 message: 'dead end' } }"));
  EXPECT_EQ(Must(reader.Next())->row_count(), 4);
  EXPECT_THAT(reader.Next(), FailsWith(kFailedPrecondition, "dead end"));
}

TEST_F(SampleTest, RowsAreCommittedOnceAndWithoutGaps) {
  const std::string job = AddSample(20);
  const v1::Task shard = Claim();
  ASSERT_OK(Commit(shard, 0, 4));
  ASSERT_OK(Commit(shard, 0, 4));
  EXPECT_THAT(Commit(shard, 0, 5), FailsWith(kOutOfRange, "[4, 10)"));
  EXPECT_THAT(Commit(shard, 5, 1), FailsWith(kOutOfRange, "[4, 10)"));
  EXPECT_THAT(Commit(shard, 4, 7), FailsWith(kOutOfRange, "[4, 10)"));
  EXPECT_THAT(Finish(shard, "success {}"), FailsWith(kFailedPrecondition, "up to 10"));
  EXPECT_EQ(Job(job).row_count(), 4);
  EXPECT_EQ(StoredFiles(role::kRows), 1);
}

TEST_F(SampleTest, ARetriedShardResumesAtItsCommittedRows) {
  const std::string job = AddSample(20);
  const v1::Task stale = Claim();
  ASSERT_OK(Commit(stale, 0, 4));
  Pass(kLease);
  EXPECT_THAT(Commit(stale, 4, 1), FailsWith(kAborted, "lease"));
  const v1::Task retried = Claim();
  EXPECT_EQ(retried.sample().begin_row(), 4);
  ASSERT_OK(Succeed(retried));
  ASSERT_OK(Succeed(Claim()));
  EXPECT_FALSE(TryClaim());
  RowReader reader = Reader(job);
  EXPECT_EQ(Must(Drain(reader)), "n\n" + NumberedLines(0, 20));
}

TEST_F(SampleTest, AShardWhoseWorkerDiesAfterTheLastRowIsDone) {
  const std::string job = AddSample(10);
  ASSERT_OK(Commit(Claim(), 0, 10));
  Pass(kLease);
  EXPECT_EQ(Job(job).state(), v1::JOB_STATE_SUCCEEDED);
}

TEST_F(SampleTest, AHugeSampleIsCheapAndTakesTurns) {
  const std::string huge = AddSample(1'000'000'000);
  const v1::Task running = Claim();
  EXPECT_THAT(Depths(), testing::ElementsAre("sample any: 1 queued, 1 running"));
  const std::string small = AddSample(1);
  ASSERT_OK(Succeed(running));
  EXPECT_EQ(Claim().job(), small);
  EXPECT_EQ(Claim().job(), huge);
}

TEST_F(SampleTest, AllShardsRunOnTheFirstClaimersCompute) {
  AddSample(20);
  ASSERT_OK(Finish(Claim("compute: 'cpu/bf16'"), "release {}"));
  EXPECT_FALSE(TryClaim("compute: 'cpu/fp32'"));
  EXPECT_TRUE(TryClaim("compute: 'cpu/bf16'"));
  EXPECT_TRUE(TryClaim("compute: 'cpu/bf16'"));
}

TEST_F(SampleTest, ProgressCoversAllShards) {
  const std::string job = AddSample(100);
  const std::array shards = {Claim(), Claim()};
  Pass(absl::Seconds(2));
  ASSERT_OK(Commit(shards[0], 0, 10));
  ASSERT_OK(Commit(shards[1], 10, 10));
  ASSERT_OK(Beat(shards[1], "progress { done: 3 total: 10 }"));
  const v1::Progress progress = Job(job).progress();
  EXPECT_EQ(progress.phase(), v1::PHASE_SAMPLING);
  EXPECT_EQ(progress.done(), 20);
  EXPECT_EQ(progress.total(), 100);
  EXPECT_NEAR(progress.rows_per_second(), 10, 0.01);
  EXPECT_EQ(progress.time_left().seconds(), 8);
}

TEST_F(SampleTest, RowsThatGrowInAFormatAreSplitOverResponses) {
  const std::string job = AddSample(10);
  const std::string long_name(600'000, 'n');
  ASSERT_OK(CommitRows(*storage_, policy_, NumberedRows(Claim(), 0, 10, long_name)));
  RowReader reader = Reader(job, 0, v1::ROW_FORMAT_JSON_LINES);
  int64_t rows = 0;
  while (const auto response = Must(reader.Next())) {
    EXPECT_LT(response->ByteSizeLong(), 4 << 20);
    EXPECT_EQ(response->row_offset(), rows);
    EXPECT_EQ(std::ranges::count(response->data(), '\n'), response->row_count());
    rows += response->row_count();
  }
  EXPECT_EQ(rows, 10);
}

TEST_F(SampleTest, ResponsesAreSmallWhileManyReadersStallAndNoRowIsLost) {
  const std::string job = AddSample(10);
  const std::string long_name(150'000, 'n');
  ASSERT_OK(CommitRows(*storage_, policy_, NumberedRows(Claim(), 0, 10, long_name)));
  const auto open = [&] { return Reader(job, 0, v1::ROW_FORMAT_JSON_LINES); };
  const std::string all_rows = Must(open().Next())->data();
  std::vector<RowReader> stalled;
  const auto stall = [&] { return Must(stalled.emplace_back(open()).Next()).value(); };
  for (int64_t unsent = 0; unsent < UnsentRows::kPlentyBytes; unsent += std::ssize(all_rows)) {
    ASSERT_EQ(stall().row_count(), 10);
  }

  RowReader reader = open();
  const std::string first = Must(reader.Next())->data();
  EXPECT_LT(first.size(), all_rows.size() / 4);
  // These push its chunk out of memory.
  for (int i = 0; i < UnsentRows::kKeptChunks; ++i) stall();
  EXPECT_TRUE(first + Must(Drain(reader)) == all_rows);

  stalled.clear();
  EXPECT_EQ(stall().row_count(), 10);
}

TEST_F(QueueTest, AWatcherGetsEachChangeAndEachValidationOnce) {
  const std::string job = AddTraining();
  JobWatcher watcher(database(), {kTenant, job});
  EXPECT_EQ(Must(watcher.Next())->job().state(), v1::JOB_STATE_QUEUED);
  EXPECT_FALSE(Must(watcher.Next()));

  const v1::Task task = Claim();
  ASSERT_OK(Beat(task, "validations { step: 0 } validations { step: 5 }"));
  EXPECT_EQ(Must(watcher.Next())->validations_size(), 2);
  ASSERT_OK(Beat(task, "validations { step: 5 } validations { step: 9 }"));
  ASSERT_OK(Succeed(task));
  const v1::WatchJobResponse last = *Must(watcher.Next());
  ASSERT_EQ(last.validations_size(), 1);
  EXPECT_EQ(last.validations(0).step(), 9);
  EXPECT_TRUE(watcher.done());
  EXPECT_EQ(Must(JobWatcher(database(), {kTenant, job}).Next())->validations_size(), 3);
}

}  // namespace
}  // namespace tabgen
