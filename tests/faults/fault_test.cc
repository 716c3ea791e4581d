// Jobs run while one thing after another goes wrong. Afterwards, everything that was acknowledged
// must be there exactly once.
//
// TABGEN_FAULTS sets the number of faults, each of which meets two new jobs. TABGEN_FAULT_SEED sets
// their order, targets and lengths, and the jobs. The machine's timing is not repeatable.
#include <cstdlib>
#include <future>
#include <iostream>
#include <list>
#include <random>

#include "absl/strings/str_split.h"
#include "absl/time/clock.h"

#include "server/catalog/objects.h"
#include "server/catalog/upload.h"
#include "tests/faults/caller.h"
#include "tests/faults/cluster.h"
#include "tests/services/fake_pipelines.h"
#include "tests/status_testing.h"

namespace tabgen {
namespace {

using testing::UnorderedElementsAreArray;

constexpr int kMostJobsAtOnce = 6;

int Setting(const char* variable, int otherwise) {
  const char* value = std::getenv(variable);
  return value == nullptr ? otherwise : std::stoi(value);
}

struct Fault {
  std::string name;
  // Of the first of the jobs that meet the fault.
  Errand errand;
  std::function<void()> strike = [] {};
};

class FaultTest : public testing::Test {
 protected:
  ~FaultTest() override {
    stop_.request_stop();
    if (HasFailure()) std::cerr << cluster_.Logs();
    ObjectStore::ShutDownS3();
  }

  int Below(int limit) { return static_cast<int>(random_() % limit); }
  absl::Duration Moment() { return absl::Milliseconds(100 + Below(900)); }
  absl::Duration PastTheLease() { return 1.5 * Cluster::kLease + Moment(); }

  std::vector<Fault> Faults() {
    const auto server = [this] { return Below(Cluster::kServers); };
    const auto worker = [this] { return Below(Cluster::kWorkers); };
    std::vector<Fault> faults = {
        {"kill -9 of a server", {}, [=, this] { cluster_.KillServer(server(), Moment()); }},
        {"kill -9 of a worker", {}, [=, this] { cluster_.KillWorker(worker(), Moment()); }},
        {"a paused server", {}, [=, this] { cluster_.PauseServer(server(), PastTheLease()); }},
        {"a paused worker", {}, [=, this] { cluster_.PauseWorker(worker(), PastTheLease()); }},
        {"a crash of the database", {}, [this] { cluster_.CrashDatabase(3 * Moment()); }},
        {"a crash of the store", {}, [this] { cluster_.CrashStore(Moment()); }},
        {"lost replies", {}, [this] { cluster_.LoseReplies(Moment()); }},
        {"a lost reply to CreateJob", {.loses_reply = true}},
        {"a worker that wakes beside its successor", {}, [this] { FreezeAndWakeAWorker(); }},
        {"a dropped upload", {.drops_upload = true}},
        {"a dropped stream", {.drops_stream = true}}};
    if (cluster_.can_fill_disk()) {
      faults.push_back({"a full disk", {}, [this] { cluster_.FillDisk(2 * Moment()); }});
    }
    return faults;
  }

  // `delay` lets the fault meet a job at any stage, its upload included.
  void StartJob(Errand errand, absl::Duration delay) {
    errand.seed = random_();
    errand.rows = 301 + Below(900);
    running_.push_back(std::async(std::launch::async, [=, this] {
      absl::SleepFor(delay);
      return RunErrand(errand, cluster_.balancer(), stop_.get_token());
    }));
  }

  // A worker that is merely paused finds its task done, and so never meets the fence.
  void FreezeAndWakeAWorker() {
    const size_t before = TimesLogged(kTakingOver);
    StartJob({.freezes_worker = true}, absl::ZeroDuration());
    Await([&] { return TimesLogged(kTakingOver) > before; }, "a worker to take over");
    cluster_.WakeWorkers();
  }

  void AwaitJobs(size_t still_running) {
    const auto collect = [&](auto& job) {
      if (job.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
      receipts_.push_back(job.get().value());
      return true;
    };
    Await(
        [&] {
          running_.remove_if(collect);
          return running_.size() <= still_running;
        },
        "jobs to end");
  }

  // The rows that came through the faults are those of a quiet stream, down to the attempt that
  // made each, and those that the file and the seed call for.
  void ExpectTheRightRows(const Receipt& receipt) {
    ASSERT_OK(receipt.rows);
    EXPECT_TRUE(receipt.rows == FetchRows(client_, receipt.job, [] {}));
    int64_t row = 0;
    for (const std::string_view line : absl::StrSplit(*receipt.rows, '\n', absl::SkipEmpty())) {
      ASSERT_EQ(line.substr(0, line.find(',')),
                std::to_string(FakeCell(receipt.digest, receipt.errand.seed, row++)));
    }
    EXPECT_EQ(row, receipt.errand.rows);
  }

  // The job has ended, and has published each result once.
  void ExpectOneResult(Storage& storage, const Receipt& receipt) {
    ASSERT_OK_AND_ASSIGN(const v1::Job job,
                         client_.WatchJob(receipt.job, [](const auto&) { return true; }));
    EXPECT_EQ(job.row_count(), receipt.errand.rows);
    const auto units = [&](const std::string& owner, std::string_view role) {
      const auto parts = storage.database->Read(
          [&](sql::Transaction& txn) { return ListParts(txn, {{"default", owner}, role}); });
      int64_t sum = 0;
      for (const Part& part : parts.value()) sum += part.count;
      return sum;
    };
    EXPECT_EQ(units(job.name(), role::kRows), receipt.errand.rows);
    EXPECT_EQ(units(job.name(), role::kReport), 1);
    EXPECT_EQ(units(job.model(), role::kManifest), 1);
    EXPECT_EQ(units(job.model(), role::kWeights), 1);
  }

  // Deletes everything that the service lists, which must be what it acknowledged.
  void DeleteAll() {
    std::vector<std::string> acknowledged;
    for (const Receipt& receipt : receipts_) {
      acknowledged.insert(acknowledged.end(), {receipt.dataset, receipt.job});
      const std::string model = client_.GetJob(receipt.job).value().model();
      if (!model.empty()) acknowledged.push_back(model);
    }
    std::vector<std::string> listed;
    const auto remove = [&](const auto& resources, auto method) {
      for (const auto& resource : resources.value()) {
        EXPECT_OK((client_.*method)(listed.emplace_back(resource.name())));
      }
    };
    remove(client_.ListJobs(), &Client::DeleteJob);
    remove(client_.ListModels(), &Client::DeleteModel);
    remove(client_.ListDatasets(), &Client::DeleteDataset);
    EXPECT_THAT(listed, UnorderedElementsAreArray(acknowledged));
  }

  size_t TimesLogged(std::string_view event) const {
    const std::string logs = cluster_.Logs();
    const std::vector<std::string_view> between = absl::StrSplit(logs, event);
    return between.size() - 1;
  }

  void PrintEvents() const {
    for (const char* event : {"lease (silent)", "lease (outage)", " train lost", " sample lost"}) {
      std::cout << TimesLogged(event) << " times in the logs: " << event << '\n';
    }
  }

  std::mt19937 random_{static_cast<uint32_t>(Setting("TABGEN_FAULT_SEED", 1))};
  Cluster cluster_;
  Client client_{{.channel = {.address = cluster_.balancer().address()},
                  .first_patience = std::chrono::minutes(1)}};
  std::stop_source stop_;
  std::list<std::future<absl::StatusOr<Receipt>>> running_;
  std::vector<Receipt> receipts_;
};

TEST_F(FaultTest, NoAcknowledgedJobIsLostOrPublishedTwice) {
  std::vector<Fault> faults = Faults();
  const int count = Setting("TABGEN_FAULTS", static_cast<int>(faults.size()));
  for (int i = 0; i < count; ++i) {
    if (i % faults.size() == 0) std::ranges::shuffle(faults, random_);
    const Fault& fault = faults[i % faults.size()];
    AwaitJobs(kMostJobsAtOnce - 2);
    const absl::Duration calm = Moment();
    StartJob(fault.errand, absl::ZeroDuration());
    StartJob({}, calm - absl::Milliseconds(Below(100)));
    absl::SleepFor(calm);
    std::cout << absl::Now() << " " << fault.name << '\n' << std::flush;
    fault.strike();
  }
  AwaitJobs(0);

  // This clock is past the day for which a crash's leftovers are kept.
  StorageOptions options = cluster_.storage();
  options.clock = [] { return absl::Now() + absl::Hours(25); };
  ASSERT_OK_AND_ASSIGN(Storage storage, OpenStorage(options));
  int given_up = 0;
  for (const Receipt& receipt : receipts_) {
    SCOPED_TRACE(receipt.job);
    // By design, a task that loses three workers fails its job.
    if (receipt.rows.status().message().starts_with("gave up after 3 attempts: the worker died")) {
      ++given_up;
      continue;
    }
    ExpectTheRightRows(receipt);
    ExpectOneResult(storage, receipt);
  }
  EXPECT_LE(given_up, 1 + count / 50);
  std::cout << count << " faults, " << receipts_.size() << " jobs, " << given_up << " given up\n";
  PrintEvents();

  DeleteAll();
  ASSERT_OK(ForgetAbandonedUploads(*storage.database));
  ASSERT_OK(CollectGarbage(storage, /*most=*/1'000'000));
  EXPECT_THAT(ListFiles(options.store), testing::IsEmpty());
  if (!cluster_.can_fill_disk()) {
    GTEST_SKIP() << "no disk ran full, for want of the right to mount one; try `unshare -rm`";
  }
}

}  // namespace
}  // namespace tabgen
