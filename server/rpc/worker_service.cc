#include <algorithm>
#include <utility>

#include "core/status_macros.h"
#include "server/catalog/proto_time.h"
#include "server/queue/leases.h"
#include "server/queue/task_objects.h"
#include "server/queue/task_record.h"
#include "server/rpc/handler.h"
#include "server/rpc/services.h"
#include "tabgen/v1/worker_service.grpc.pb.h"

namespace tabgen {
namespace {

constexpr absl::Duration kMaxClaimWait = absl::Minutes(1);

class WorkerService final : public v1::WorkerService::Service {
 public:
  WorkerService(Storage& storage, absl::Duration lease_duration)
      : storage_(storage), leases_(*storage.database, lease_duration) {}

  grpc::Status ClaimTask(grpc::ServerContext* context, const v1::ClaimTaskRequest* request,
                         v1::ClaimTaskResponse* response) override {
    return Handle([&]() -> absl::Status {
      const absl::Time deadline = absl::Now() + std::min(FromProto(request->wait()), kMaxClaimWait);
      sql::Changes::Subscription changes(storage_.database->changes(), kTasksTopic);
      while (!context->IsCancelled()) {
        ASSIGN_OR_RETURN(std::optional<v1::Task> task, leases_.Claim(*request));
        if (task.has_value()) {
          if (context->IsCancelled()) return HandBack(task->lease());
          *response->mutable_task() = *std::move(task);
          return absl::OkStatus();
        }
        if (absl::Now() >= deadline) return absl::OkStatus();
        RETURN_IF_ERROR(changes.Wait(deadline - absl::Now()));
      }
      return CallerGone();
    });
  }

  grpc::Status Heartbeat(grpc::ServerContext* /*context*/, const v1::HeartbeatRequest* request,
                         v1::HeartbeatResponse* /*response*/) override {
    return Handle([&]() -> absl::Status { return leases_.Heartbeat(*request); });
  }

  grpc::Status ReadObject(grpc::ServerContext* /*context*/, const v1::ReadObjectRequest* request,
                          grpc::ServerWriter<v1::ReadObjectResponse>* writer) override {
    return Handle([&]() -> absl::Status {
      return ReadInput(storage_, request->lease(), request->role(), [&](std::string_view piece) {
        v1::ReadObjectResponse response;
        response.set_data(piece);
        return writer->Write(response) ? absl::OkStatus() : CallerGone();
      });
    });
  }

  grpc::Status WriteObject(grpc::ServerContext* /*context*/,
                           grpc::ServerReader<v1::WriteObjectRequest>* reader,
                           v1::WriteObjectResponse* /*response*/) override {
    return Handle([&]() -> absl::Status {
      v1::WriteObjectRequest request;
      reader->Read(&request);
      ASSIGN_OR_RETURN(TaskOutput output, TaskOutput::Begin(storage_, request));
      do {
        RETURN_IF_ERROR(output.Append(request.data()));
      } while (reader->Read(&request));
      return output.Commit();
    });
  }

  grpc::Status CommitRows(grpc::ServerContext* /*context*/, const v1::CommitRowsRequest* request,
                          v1::CommitRowsResponse* /*response*/) override {
    return Handle([&]() -> absl::Status { return tabgen::CommitRows(storage_, *request); });
  }

  grpc::Status FinishTask(grpc::ServerContext* /*context*/, const v1::FinishTaskRequest* request,
                          v1::FinishTaskResponse* /*response*/) override {
    return Handle([&]() -> absl::Status { return leases_.Finish(*request); });
  }

 private:
  // For a worker that left in mid-claim, whose lease would otherwise expire and cost an attempt.
  absl::Status HandBack(const v1::Lease& lease) {
    v1::FinishTaskRequest request;
    *request.mutable_lease() = lease;
    request.mutable_release();
    RETURN_IF_ERROR(leases_.Finish(request));
    return CallerGone();
  }

  Storage& storage_;
  Leases leases_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewWorkerService(Storage& storage, absl::Duration lease_duration) {
  return std::make_unique<WorkerService>(storage, lease_duration);
}

}  // namespace tabgen
