#include "worker/jobs/lease/worker.h"

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "absl/time/clock.h"
#include "grpcpp/server_builder.h"

#include "core/channel.h"
#include "tabgen/v1/worker_service.grpc.pb.h"
#include "tests/status_testing.h"

namespace tabgen {
namespace {

using Result = absl::StatusOr<v1::TaskSuccess>;
using enum absl::StatusCode;

// Hands out queued tasks, and records what the worker sends.
class FakeService final : public v1::WorkerService::Service {
 public:
  void Queue(v1::TaskKind kind) {
    const absl::MutexLock lock(mutex_);
    ++queued_[kind];
  }

  // Every call but a claim fails with `code`, the next `calls` times.
  void Refuse(grpc::StatusCode code, int calls) {
    const absl::MutexLock lock(mutex_);
    refusal_ = code;
    refusals_left_ = calls;
  }

  v1::FinishTaskRequest AwaitFinish() { return Await(finishes_); }
  v1::HeartbeatRequest AwaitHeartbeat() { return Await(heartbeats_); }
  v1::CommitRowsRequest AwaitCommit() { return Await(commits_); }

  grpc::Status ClaimTask(grpc::ServerContext* /*context*/, const v1::ClaimTaskRequest* request,
                         v1::ClaimTaskResponse* response) override {
    absl::SleepFor(absl::Milliseconds(5));
    const absl::MutexLock lock(mutex_);
    for (const int kind : request->kinds()) {
      if (queued_[kind] == 0) continue;
      --queued_[kind];
      v1::Task& task = *response->mutable_task();
      task.mutable_lease()->set_task_id(v1::TaskKind_Name(kind));
      task.mutable_lease_duration()->set_nanos(lease_nanos);
      break;
    }
    return grpc::Status::OK;
  }

  grpc::Status Heartbeat(grpc::ServerContext* /*context*/, const v1::HeartbeatRequest* request,
                         v1::HeartbeatResponse* /*response*/) override {
    return Record(*request, heartbeats_);
  }

  grpc::Status CommitRows(grpc::ServerContext* /*context*/, const v1::CommitRowsRequest* request,
                          v1::CommitRowsResponse* /*response*/) override {
    return Record(*request, commits_);
  }

  grpc::Status FinishTask(grpc::ServerContext* /*context*/, const v1::FinishTaskRequest* request,
                          v1::FinishTaskResponse* /*response*/) override {
    return Record(*request, finishes_);
  }

  grpc::Status WriteObject(grpc::ServerContext* /*context*/,
                           grpc::ServerReader<v1::WriteObjectRequest>* reader,
                           v1::WriteObjectResponse* /*response*/) override {
    std::string contents;
    for (v1::WriteObjectRequest piece; reader->Read(&piece);) contents += piece.data();
    return Record(contents, objects_);
  }

  grpc::Status ReadObject(grpc::ServerContext* /*context*/,
                          const v1::ReadObjectRequest* /*request*/,
                          grpc::ServerWriter<v1::ReadObjectResponse>* writer) override {
    const absl::MutexLock lock(mutex_);
    if (objects_.empty()) return {grpc::NOT_FOUND, "no object"};
    v1::ReadObjectResponse piece;
    piece.set_data(objects_.back());
    writer->Write(piece);
    return Verdict();
  }

  std::atomic<int32_t> lease_nanos = 999'999'999;

 private:
  grpc::Status Verdict() {
    return refusals_left_-- > 0 ? grpc::Status(refusal_, "refused") : grpc::Status::OK;
  }

  template <typename Request>
  grpc::Status Record(const Request& request, std::deque<Request>& log) {
    const absl::MutexLock lock(mutex_);
    grpc::Status verdict = Verdict();
    if (verdict.ok()) log.push_back(request);
    return verdict;
  }

  template <typename Request>
  Request Await(std::deque<Request>& log) {
    const auto any = [&] { return !log.empty(); };
    const absl::MutexLock lock(mutex_, absl::Condition(&any));
    Request request = log.front();
    log.pop_front();
    return request;
  }

  absl::Mutex mutex_;
  std::map<int, int> queued_;
  grpc::StatusCode refusal_ = grpc::OK;
  int refusals_left_ = 0;
  std::deque<v1::FinishTaskRequest> finishes_;
  std::deque<v1::HeartbeatRequest> heartbeats_;
  std::deque<v1::CommitRowsRequest> commits_;
  std::deque<std::string> objects_;
};

absl::Status WorkUntilInterrupted(TaskContext& context) {
  while (context.Tick().ok()) absl::SleepFor(absl::Milliseconds(1));
  return context.Tick();
}

class WorkerTest : public testing::Test {
 protected:
  ~WorkerTest() override { Stop(); }

  // Starts a worker, with one training task to do.
  void Start(TaskRunner runner) {
    int port = 0;
    server = grpc::ServerBuilder()
                 .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                 .RegisterService(&service)
                 .BuildAndStart();
    service.Queue(v1::TASK_KIND_TRAIN);
    worker.emplace(WorkerOptions(), std::move(runner));
    thread = std::thread([this, port] {
      worker->Run(
          OpenChannel(ChannelOptions{.address = "127.0.0.1:" + std::to_string(port)}).value());
    });
  }

  void Stop() {
    worker->Stop();
    if (thread.joinable()) thread.join();
  }

  FakeService service;
  std::unique_ptr<grpc::Server> server;
  std::optional<Worker> worker;
  std::thread thread;
  absl::Notification reached;
};

TEST_F(WorkerTest, CarriesObjectsRowsAndValidationsThroughOutages) {
  Start([&](const v1::Task&, TaskContext& context) -> Result {
    EXPECT_THAT(context.Read(v1::OBJECT_ROLE_CHECKPOINT), FailsWith(kNotFound, "no object"));
    const std::string large(5 << 20, 'x');
    service.Refuse(grpc::UNAVAILABLE, 2);
    EXPECT_OK(context.Write(v1::OBJECT_ROLE_CHECKPOINT, large));
    service.Refuse(grpc::UNAVAILABLE, 2);
    EXPECT_TRUE(context.Read(v1::OBJECT_ROLE_CHECKPOINT).value_or("") == large);
    service.Refuse(grpc::CANCELLED, 2);
    EXPECT_OK(context.CommitRows(0, 3, "rows"));
    service.Refuse(grpc::RESOURCE_EXHAUSTED, 2);
    EXPECT_OK(context.CommitRows(3, 4, "rows"));
    service.Refuse(grpc::UNAVAILABLE, 2);
    context.AddValidation({});
    return v1::TaskSuccess();
  });
  EXPECT_TRUE(service.AwaitFinish().has_success());
  EXPECT_EQ(service.AwaitCommit().chunk(), "rows");
  int validations = 0;
  while (validations == 0) validations = service.AwaitHeartbeat().validations_size();
  EXPECT_EQ(validations, 1);
}

TEST_F(WorkerTest, RetriesAllButBadInput) {
  Start([calls = 0](const v1::Task&, TaskContext&) mutable -> Result {
    if (calls++ == 0) return absl::InvalidArgumentError("bad \xFF cell");
    throw std::runtime_error("broken");
  });
  const v1::TaskFailure bad_input = service.AwaitFinish().failure();
  EXPECT_FALSE(bad_input.retryable());
  EXPECT_THAT(bad_input.failure().message(), testing::StartsWith("bad \\xff"));
  service.Queue(v1::TASK_KIND_TRAIN);
  const v1::TaskFailure thrown = service.AwaitFinish().failure();
  EXPECT_TRUE(thrown.retryable());
  EXPECT_THAT(thrown.failure().message(), testing::HasSubstr("broken"));
}

TEST_F(WorkerTest, SamplesDuringTrainingAndHandsTrainingBackOnStop) {
  Start([&](const v1::Task& task, TaskContext& context) -> Result {
    if (task.lease().task_id() == "TASK_KIND_SAMPLE") return v1::TaskSuccess();
    v1::Progress progress;
    progress.set_done(7);
    context.SetProgress(progress);
    absl::Status interruption = WorkUntilInterrupted(context);
    EXPECT_OK(context.Write(v1::OBJECT_ROLE_CHECKPOINT, "state"));
    return interruption;
  });
  v1::HeartbeatRequest heartbeat;
  while (heartbeat.activity() < 2) heartbeat = service.AwaitHeartbeat();
  EXPECT_EQ(heartbeat.progress().done(), 7);
  service.Queue(v1::TASK_KIND_SAMPLE);
  EXPECT_EQ(service.AwaitFinish().lease().task_id(), "TASK_KIND_SAMPLE");
  Stop();
  EXPECT_TRUE(service.AwaitFinish().has_release());
}

TEST_F(WorkerTest, SamplesDuringAnEvaluation) {
  Start([&](const v1::Task& task, TaskContext& context) -> Result {
    if (task.lease().task_id() != "TASK_KIND_EVALUATE") return v1::TaskSuccess();
    service.Queue(v1::TASK_KIND_SAMPLE);
    return WorkUntilInterrupted(context);
  });
  service.AwaitFinish();
  service.Queue(v1::TASK_KIND_EVALUATE);
  EXPECT_EQ(service.AwaitFinish().lease().task_id(), "TASK_KIND_SAMPLE");
}

TEST_F(WorkerTest, AbortsATaskWhoseLeaseIsLost) {
  service.lease_nanos = 50'000'000;
  service.Refuse(grpc::ABORTED, 1);
  Start([&](const v1::Task& task, TaskContext& context) -> Result {
    if (task.lease().task_id() == "TASK_KIND_SAMPLE") return v1::TaskSuccess();
    EXPECT_THAT(WorkUntilInterrupted(context), FailsWith(kAborted, "lease"));
    EXPECT_THAT(context.CommitRows(0, 1, "rows"), FailsWith(kAborted, "lease"));
    service.Queue(v1::TASK_KIND_SAMPLE);
    return context.Tick();
  });
  EXPECT_EQ(service.AwaitFinish().lease().task_id(), "TASK_KIND_SAMPLE");
}

TEST_F(WorkerTest, StopsThoughTheServerIsGone) {
  absl::Status written;
  Start([&](const v1::Task&, TaskContext& context) -> Result {
    reached.Notify();
    absl::Status interruption = WorkUntilInterrupted(context);
    written = context.Write(v1::OBJECT_ROLE_CHECKPOINT, "state");
    return interruption;
  });
  reached.WaitForNotification();
  server->Shutdown();
  Stop();
  EXPECT_THAT(written, FailsWith(kCancelled, "shutting down"));
}

}  // namespace
}  // namespace tabgen
