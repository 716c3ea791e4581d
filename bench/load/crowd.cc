#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <numeric>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/random/random.h"
#include "absl/time/clock.h"

#include "bench/load/scenarios.h"
#include "tabgen/v1/job_service.grpc.pb.h"

namespace tabgen {
namespace {

constexpr int kQueuedJobs = 10'000;
constexpr int kStreams = 200;
// Far more than fits the buffers between the server and a stalled reader.
constexpr int64_t kRows = 1'000'000;
constexpr absl::Duration kProbingTime = absl::Seconds(15);
constexpr absl::Duration kProbeInterval = absl::Milliseconds(5);

// Reads the job's rows again and again, as fast as it can, or else stops after the first message.
// `rows` counts them.
void ReadRows(const std::shared_ptr<grpc::Channel>& channel, const std::string& job, bool stalls,
              std::atomic<int64_t>& rows, const std::stop_token& stop) {
  v1::StreamRowsRequest request;
  request.set_name(job);
  request.set_format(v1::ROW_FORMAT_CSV);
  while (!stop.stop_requested()) {
    CallContext context(stop);
    const auto reader = v1::JobService::Stub(channel).StreamRows(&context, request);
    for (v1::StreamRowsResponse response; reader->Read(&response);) {
      rows += response.row_count();
      if (stalls) Pause(stop, std::chrono::hours(1));
    }
    const grpc::Status status = reader->Finish();
    if (!stop.stop_requested()) Require(status);
  }
}

bool IsIdle(const Installation& service) {
  const absl::Duration before = service.Cpu().server;
  absl::SleepFor(absl::Seconds(1));
  return service.Cpu().server - before < absl::Milliseconds(50);
}

// In milliseconds, and in order.
std::vector<double> TimeGetJob(Client& client, const std::vector<std::string>& jobs) {
  std::vector<double> latencies;
  absl::BitGen random;
  for (const absl::Time end = absl::Now() + kProbingTime; absl::Now() < end;) {
    absl::SleepFor(kProbeInterval);
    const absl::Time start = absl::Now();
    std::ignore = client.GetJob(jobs[absl::Uniform<size_t>(random, 0, jobs.size())]).value();
    latencies.push_back(absl::ToDoubleMilliseconds(absl::Now() - start));
  }
  std::ranges::sort(latencies);
  return latencies;
}

void MeasureCrowd(Installation& service, Figures& figures, int stalled_streams) {
  const std::string job = service.QueueSample(kRows);
  {
    const Process worker = service.StartWorker();
    service.AwaitJob(job);
  }
  std::vector<std::string> queued(kQueuedJobs);
  for (std::string& name : queued) name = service.QueueTraining();

  std::array<std::atomic<int64_t>, kStreams> rows = {};
  std::vector<std::future<void>> readers;
  std::stop_source stop;
  const absl::Cleanup stop_readers = [&stop] { stop.request_stop(); };
  readers.reserve(kStreams);
  const auto begin_streams = [&](int total, bool stall) {
    for (int i = std::ssize(readers); i < total; ++i) {
      readers.push_back(std::async(std::launch::async, ReadRows, service.NewChannel(!stall), job,
                                   stall, std::ref(rows.at(i)), stop.get_token()));
    }
    Await([&] { return std::count(rows.begin(), rows.begin() + total, 0) == 0; }, "the streams");
  };
  begin_streams(stalled_streams, /*stall=*/true);
  Await([&] { return IsIdle(service); }, "the streams to stall");
  begin_streams(kStreams, /*stall=*/false);

  const auto rows_read = [&] { return std::accumulate(rows.begin(), rows.end(), 0.0); };
  const double rows_before = rows_read();
  const absl::Time start = absl::Now();
  const std::vector<double> latencies = TimeGetJob(service.client(), queued);
  figures.Add("million rows streamed a second",
              (rows_read() - rows_before) / absl::ToDoubleMicroseconds(absl::Now() - start));
  figures.Add("GetJob's median, ms", latencies[latencies.size() / 2]);
  figures.Add("GetJob's p99, ms", latencies[latencies.size() * 99 / 100], 25);
  figures.Add("server's peak memory, MiB", service.PeakMebibytes(), 500);
  stop.request_stop();
  for (std::future<void>& reader : readers) reader.get();
}

}  // namespace

void Crowd(Installation& service, Figures& figures) {
  MeasureCrowd(service, figures, kStreams / 4);
}

void StalledCrowd(Installation& service, Figures& figures) {
  MeasureCrowd(service, figures, kStreams - 1);
}

}  // namespace tabgen
