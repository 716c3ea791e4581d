#include "tests/faults/caller.h"

#include <algorithm>
#include <random>
#include <thread>
#include <utility>

#include "absl/time/clock.h"

#include "core/status_macros.h"
#include "tests/services/fake_pipelines.h"
#include "tests/temp_folder.h"

namespace tabgen {
namespace {

// An upload sends it in two messages.
constexpr size_t kFileBytes = 1'100'000;

// The client library waits out an outage by itself, but leaves a full disk to its user.
template <typename Call>
auto WhenThereIsRoom(const Call& call) {
  auto result = call();
  for (; absl::IsResourceExhausted(result.status()); result = call()) {
    absl::SleepFor(absl::Milliseconds(200));
  }
  return result;
}

}  // namespace

absl::StatusOr<Receipt> RunErrand(const Errand& errand, Balancer& balancer,
                                  const std::stop_token& stop) {
  Client client({.channel = {.address = balancer.address()},
                 .first_patience = std::chrono::minutes(5),
                 .stop = stop});
  std::string contents(kFileBytes, '\0');
  std::ranges::generate(contents, std::minstd_rand(errand.seed));
  const TempFolder folder;
  ASSIGN_OR_RETURN(InputFile file, InputFile::Open(folder.Write("table.csv", contents)));

  bool drops_upload = errand.drops_upload;
  ASSIGN_OR_RETURN(const v1::Dataset dataset, WhenThereIsRoom([&] {
                     return client.UploadDataset(file, {}, [&](int64_t sent) {
                       if (sent > 0 && std::exchange(drops_upload, false)) balancer.Cut();
                     });
                   }));

  v1::JobSpec spec;
  spec.mutable_train()->set_dataset(dataset.name());
  spec.mutable_sample()->set_rows(errand.rows);
  spec.mutable_sample()->set_seed(errand.seed);
  if (errand.freezes_worker) spec.mutable_train()->set_seed(kFreezingSeed);
  std::jthread cut;
  if (errand.loses_reply) {
    balancer.LoseReplies();
    cut = std::jthread([&balancer] {
      absl::SleepFor(absl::Milliseconds(500));
      balancer.Cut();
    });
  }
  ASSIGN_OR_RETURN(const v1::Job job, WhenThereIsRoom([&] { return client.CreateJob(spec); }));

  return Receipt{.errand = errand,
                 .digest = FakeDigest(contents),
                 .dataset = dataset.name(),
                 .job = job.name(),
                 .rows = FetchRows(client, job.name(), [&] {
                   if (errand.drops_stream) balancer.Cut();
                 })};
}

absl::StatusOr<std::string> FetchRows(Client& client, const std::string& job,
                                      absl::FunctionRef<void()> after_first) {
  v1::StreamRowsRequest request;
  request.set_name(job);
  request.set_format(v1::ROW_FORMAT_CSV);
  std::string rows;
  RETURN_IF_ERROR(client.StreamRows(request, [&](const v1::StreamRowsResponse& response) {
    if (rows.empty()) after_first();
    rows += response.data();
    return absl::OkStatus();
  }));
  return rows;
}

}  // namespace tabgen
