#include <future>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

#include "bench/load/scenarios.h"
#include "tabgen/v1/worker_service.grpc.pb.h"

namespace tabgen {
namespace {

using Workers = v1::WorkerService::Stub;

constexpr int kWorkers = 1'000;
constexpr int kQueuedJobs = 10'000;

v1::ClaimTaskRequest ClaimOf(int worker, v1::TaskKind kind) {
  v1::ClaimTaskRequest request;
  request.set_worker_id(absl::StrCat("worker-", worker));
  request.set_request_id(NewRequestId());
  request.set_compute("cpu/fake");
  request.add_kinds(kind);
  return request;
}

template <typename Request, typename Response>
Response Call(Workers& stub,
              grpc::Status (Workers::*method)(grpc::ClientContext*, const Request&, Response*),
              const Request& request) {
  grpc::ClientContext context;
  Response response;
  Require((stub.*method)(&context, request, &response));
  return response;
}

class CostMeter {
 public:
  CostMeter(const Installation& service, Figures& figures) : service_(service), figures_(figures) {}

  // Adds the CPU time that `work` takes, for each of its `units`.
  void Measure(std::string_view unit, double units, absl::FunctionRef<void()> work) const {
    const CpuTime before = service_.Cpu();
    work();
    const CpuTime after = service_.Cpu();
    figures_.Add(absl::StrCat(unit, ": server's CPU, ms"),
                 absl::ToDoubleMilliseconds(after.server - before.server) / units);
    if (after.database == absl::ZeroDuration()) return;
    figures_.Add(absl::StrCat(unit, ": database's CPU, ms"),
                 absl::ToDoubleMilliseconds(after.database - before.database) / units);
  }

  void Repeat(std::string_view unit, int times, absl::FunctionRef<void(int)> work) const {
    Measure(unit, times, [&] {
      for (int i = 0; i < times; ++i) work(i);
    });
  }

 private:
  const Installation& service_;
  Figures& figures_;
};

void MeasureRows(Installation& service, const CostMeter& meter) {
  constexpr int64_t kChunks = 10 * kRowWork.chunks_in_shard;
  v1::StreamRowsRequest request;
  request.set_name(service.QueueSample(kChunks * kRowWork.chunk_rows));
  request.set_format(v1::ROW_FORMAT_CSV);
  meter.Measure("a chunk committed", kChunks, [&] {
    const Process worker = service.StartWorker();
    service.AwaitJob(request.name());
  });
  meter.Measure("a chunk streamed", kChunks, [&] {
    const absl::Status status =
        service.client().StreamRows(request, [](const auto& /*rows*/) { return absl::OkStatus(); });
    if (!status.ok()) throw absl::BadStatusOrAccess(status);
  });
}

}  // namespace

void CallCosts(Installation& service, Figures& figures) {
  const CostMeter meter(service, figures);
  MeasureRows(service, meter);
  meter.Repeat("CreateJob", kQueuedJobs, [&](int /*job*/) { service.QueueTraining(); });

  Workers stub(service.WorkerChannel());
  std::vector<v1::Lease> leases(kWorkers);
  meter.Repeat("ClaimTask", kWorkers, [&](int worker) {
    leases[worker] =
        Call(stub, &Workers::ClaimTask, ClaimOf(worker, v1::TASK_KIND_TRAIN)).task().lease();
  });
  meter.Repeat("Heartbeat", 5 * kWorkers, [&](int beat) {
    v1::HeartbeatRequest request;
    *request.mutable_lease() = leases[beat % kWorkers];
    request.set_activity(beat);
    request.mutable_progress()->set_phase(v1::PHASE_TRAINING);
    request.mutable_progress()->set_done(beat);
    Call(stub, &Workers::Heartbeat, request);
  });
  meter.Repeat("FinishTask", kWorkers, [&](int worker) {
    v1::FinishTaskRequest request;
    *request.mutable_lease() = leases[worker];
    request.mutable_failure();
    Call(stub, &Workers::FinishTask, request);
  });
  meter.Repeat("a claim that no queued task fits", 100, [&](int worker) {
    v1::ClaimTaskRequest request = ClaimOf(worker, v1::TASK_KIND_TRAIN);
    request.set_memory_bytes(1);
    Call(stub, &Workers::ClaimTask, request);
  });
}

void IdleWorkers(Installation& service, Figures& figures) {
  // As long as a real worker's claims wait.
  constexpr int kWaitSeconds = 20;
  Workers stub(service.WorkerChannel());
  std::vector<std::future<void>> lanes;
  std::stop_source stop;
  const absl::Cleanup stop_lanes = [&stop] { stop.request_stop(); };
  const auto wait_for_work = [&](v1::ClaimTaskRequest request) {
    request.mutable_wait()->set_seconds(kWaitSeconds);
    while (!stop.stop_requested()) {
      CallContext context(stop.get_token());
      v1::ClaimTaskResponse response;
      const grpc::Status status = stub.ClaimTask(&context, request, &response);
      if (!stop.stop_requested()) Require(status);
    }
  };
  for (int worker = 0; worker < kWorkers; ++worker) {
    for (const auto kind : {v1::TASK_KIND_TRAIN, v1::TASK_KIND_PROFILE, v1::TASK_KIND_SAMPLE}) {
      lanes.push_back(std::async(std::launch::async, wait_for_work, ClaimOf(worker, kind)));
    }
    absl::SleepFor(absl::Seconds(kWaitSeconds) / kWorkers);
  }
  CostMeter(service, figures).Measure("a second", kWaitSeconds, [] {
    absl::SleepFor(absl::Seconds(kWaitSeconds));
  });
  figures.Add("server's peak memory, MiB", service.PeakMebibytes());
  stop.request_stop();
  for (std::future<void>& lane : lanes) lane.get();
}

}  // namespace tabgen
