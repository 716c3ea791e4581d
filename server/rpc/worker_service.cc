#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "core/status_macros.h"
#include "server/catalog/proto_time.h"
#include "server/queue/leases.h"
#include "server/queue/task_objects.h"
#include "server/queue/task_record.h"
#include "server/rpc/services.h"
#include "tabgen/v1/worker_service.grpc.pb.h"

namespace tabgen {
namespace {

constexpr absl::Duration kMaxClaimWait = absl::Minutes(1);

class WorkerService final : public v1::WorkerService::Service {
 public:
  WorkerService(Storage& storage, Gate& gate, LeaseTerms terms)
      : storage_(storage), gate_(gate), leases_(*storage.database, std::move(terms)) {}

  grpc::Status ClaimTask(grpc::ServerContext* context, const v1::ClaimTaskRequest* request,
                         v1::ClaimTaskResponse* response) override {
    return gate_.ForWorker(context, [&](const Policy& policy) -> absl::Status {
      ASSIGN_OR_RETURN(std::optional<v1::Task> task, AwaitTask(*context, policy, *request));
      if (!task.has_value()) return absl::OkStatus();
      if (context->IsCancelled()) return HandBack(task->lease());
      *response->mutable_task() = *std::move(task);
      return absl::OkStatus();
    });
  }

  grpc::Status Heartbeat(grpc::ServerContext* context, const v1::HeartbeatRequest* request,
                         v1::HeartbeatResponse* /*response*/) override {
    return gate_.ForWorker(context, [&](const Policy& /*policy*/) -> absl::Status {
      return leases_.Heartbeat(*request);
    });
  }

  grpc::Status ReadObject(grpc::ServerContext* context, const v1::ReadObjectRequest* request,
                          grpc::ServerWriter<v1::ReadObjectResponse>* writer) override {
    return gate_.ForWorker(context, [&](const Policy& /*policy*/) -> absl::Status {
      return ReadInput(storage_, *request, SendTo(*writer));
    });
  }

  grpc::Status WriteObject(grpc::ServerContext* context,
                           grpc::ServerReader<v1::WriteObjectRequest>* reader,
                           v1::WriteObjectResponse* /*response*/) override {
    return gate_.ForWorker(context, [&](const Policy& /*policy*/) -> absl::Status {
      ASSIGN_OR_RETURN(v1::WriteObjectRequest request, ReadFirst(*reader));
      ASSIGN_OR_RETURN(TaskOutput output, TaskOutput::Begin(storage_, request));
      do {
        RETURN_IF_ERROR(output.Append(request.data()));
      } while (reader->Read(&request));
      return output.Commit();
    });
  }

  grpc::Status CommitRows(grpc::ServerContext* context, const v1::CommitRowsRequest* request,
                          v1::CommitRowsResponse* /*response*/) override {
    return gate_.ForWorker(context, [&](const Policy& policy) {
      return tabgen::CommitRows(storage_, policy, *request);
    });
  }

  grpc::Status FinishTask(grpc::ServerContext* context, const v1::FinishTaskRequest* request,
                          v1::FinishTaskResponse* /*response*/) override {
    return gate_.ForWorker(context, [&](const Policy& /*policy*/) -> absl::Status {
      return leases_.Finish(*request);
    });
  }

 private:
  // Workers that are alike wait in line, and only the first looks for work. So a new task wakes one
  // of them, and each of the others asks the database only once a call.
  absl::StatusOr<std::optional<v1::Task>> AwaitTask(const grpc::ServerContext& context,
                                                    const Policy& policy,
                                                    const v1::ClaimTaskRequest& request) {
    const absl::Time deadline = absl::Now() + std::min(FromProto(request.wait()), kMaxClaimWait);
    ASSIGN_OR_RETURN(std::optional<v1::Task> task, leases_.Claim(policy, request));
    if (task.has_value()) return task;
    sql::Changes::Subscription changes(storage_.database->changes(), kTasksTopic);
    std::unique_lock first_in_line(LineFor(request), std::defer_lock);
    while (absl::Now() < deadline && !context.IsCancelled()) {
      if (first_in_line.owns_lock()) {
        ASSIGN_OR_RETURN(task, leases_.Claim(policy, request));
        if (task.has_value()) break;
        RETURN_IF_ERROR(changes.Wait(deadline - absl::Now()));
      } else {
        std::ignore = first_in_line.try_lock_for(std::chrono::seconds(1));
      }
    }
    return task;
  }

  std::timed_mutex& LineFor(const v1::ClaimTaskRequest& request) {
    const absl::MutexLock lock(mutex_);
    return lines_[absl::StrCat(absl::StrJoin(request.kinds(), ","), " ", request.memory_bytes(),
                               " ", request.compute())];
  }

  // For a worker that left in mid-claim, whose lease would otherwise expire and cost an attempt.
  absl::Status HandBack(const v1::Lease& lease) {
    v1::FinishTaskRequest request;
    *request.mutable_lease() = lease;
    request.mutable_release();
    RETURN_IF_ERROR(leases_.Finish(request));
    return CallerGone();
  }

  Storage& storage_;
  Gate& gate_;
  Leases leases_;
  absl::Mutex mutex_;
  std::map<std::string, std::timed_mutex> lines_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

std::unique_ptr<grpc::Service> NewWorkerService(Storage& storage, Gate& gate, LeaseTerms terms) {
  return std::make_unique<WorkerService>(storage, gate, std::move(terms));
}

}  // namespace tabgen
