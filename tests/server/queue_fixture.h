// A queue on new storage, with a clock that tests set, and a worker's side of the protocol.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "server/access/policy.h"
#include "server/catalog/storage.h"
#include "server/queue/reaper.h"
#include "tabgen/v1/job_service.pb.h"
#include "tabgen/v1/worker_service.pb.h"
#include "tests/server/test_storage.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"
#include "tests/text_proto.h"

namespace tabgen {

// The value of a step that only sets a test up. An error fails the test with an exception.
template <typename T>
T Must(absl::StatusOr<T> result) {
  return std::move(result).value();
}

// A ByteSink.
inline auto AppendTo(std::string& text) {
  return [&text](std::string_view piece) {
    text += piece;
    return absl::OkStatus();
  };
}

// Rows [first, first + count) of a table whose one column holds each row's number.
v1::CommitRowsRequest NumberedRows(const v1::Task& task, int64_t first, int64_t count,
                                   const std::string& column = "n");

// The CSV lines of those rows.
std::string NumberedLines(int64_t first, int64_t count);

class QueueTest : public testing::Test {
 protected:
  static constexpr const char* kTenant = "default";
  static constexpr std::string_view kTable = "a,b\n1,2\n";
  static constexpr absl::Duration kLease = absl::Seconds(10);
  // What every model that these tests train says about itself.
  static constexpr int64_t kTableRows = 25;
  static constexpr int64_t kShardRows = 10;

  QueueTest();

  // Drops everything that the server holds in memory, as a crash does.
  void Restart();
  // Lets time pass while the server runs. Returns the workers that stalled.
  std::vector<std::string> Pass(absl::Duration time);

  v1::Dataset AddDataset(const std::string& tenant = kTenant, std::string_view contents = kTable);
  // `request` is a CreateJobRequest as text, in which `$0` stands for a dataset of the tenant's.
  absl::StatusOr<v1::Job> Submit(std::string_view request, const std::string& tenant = kTenant);
  // `spec` is a JobSpec as text, in which `$0` stands for the fixture's dataset.
  absl::StatusOr<v1::Job> Create(std::string_view spec, const std::string& request_id = "");
  // These return the job's name. Sampling is from `models/m`, which is trained if need be.
  std::string AddProfile() { return Must(Create("profile { dataset: '$0' }")).name(); }
  std::string AddTraining(std::string_view more_stages = "");
  std::string AddSample(int64_t rows);
  v1::Job Job(const std::string& name);

  std::optional<v1::Task> TryClaim(std::string_view request = "");
  // `request` is ClaimTaskRequest's fields as text. By default worker `w` takes any kind.
  v1::Task Claim(std::string_view request = "") { return TryClaim(request).value(); }
  // `fields` and `outcome` are the request's other fields as text.
  absl::Status Beat(const v1::Task& task, const std::string& fields = "");
  absl::Status Finish(const v1::Task& task, const std::string& outcome);
  absl::Status Write(const v1::Task& task, v1::ObjectRole role, std::string_view contents);
  absl::StatusOr<std::string> Read(const v1::Task& task, v1::ObjectRole role, int64_t index = 0);
  absl::Status Commit(const v1::Task& task, int64_t first, int64_t count);
  // Writes all of the task's outputs, and finishes with success.
  absl::Status Succeed(const v1::Task& task);

  // A line for each kind and device that has tasks.
  std::vector<std::string> Depths();
  // Files in a folder of the store, once garbage is collected.
  int StoredFiles(std::string_view role);

  sql::Database& database() { return *storage_->database; }
  Leases leases() { return Leases(database(), {.server = "s", .duration = kLease}); }
  Tenant tenant(const std::string& name = kTenant) const { return policy_.Find(name); }

  TempFolder folder_;
  StorageOptions options_ = NewStorage(folder_);
  Policy policy_ = Must(Policy::Parse(Policy::kSingleUser));
  absl::Mutex clock_mutex_;
  absl::Time now_ = absl::FromUnixSeconds(1'800'000'000);
  std::optional<Storage> storage_;
  std::optional<Reaper> reaper_;
  std::string dataset_;
};

}  // namespace tabgen
