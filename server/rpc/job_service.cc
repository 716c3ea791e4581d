#include <utility>

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/queue/job_record.h"
#include "server/queue/job_watcher.h"
#include "server/queue/jobs.h"
#include "server/queue/row_reader.h"
#include "server/rpc/handler.h"
#include "server/rpc/services.h"
#include "tabgen/v1/job_service.grpc.pb.h"

namespace tabgen {
namespace {

class JobService final : public v1::JobService::Service {
 public:
  explicit JobService(Storage& storage) : storage_(storage) {}

  grpc::Status CreateJob(grpc::ServerContext* context, const v1::CreateJobRequest* request,
                         v1::CreateJobResponse* response) override {
    return Handle([&]() -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_job(),
                       tabgen::CreateJob(storage_, TenantOf(*context), *request));
      return absl::OkStatus();
    });
  }

  grpc::Status GetJob(grpc::ServerContext* context, const v1::GetJobRequest* request,
                      v1::GetJobResponse* response) override {
    return Handle([&]() -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_job(),
                       kJobs.Get(*storage_.database, {TenantOf(*context), request->name()}));
      return absl::OkStatus();
    });
  }

  grpc::Status ListJobs(grpc::ServerContext* context, const v1::ListJobsRequest* request,
                        v1::ListJobsResponse* response) override {
    return Handle([&]() -> absl::Status {
      ASSIGN_OR_RETURN(
          auto page, kJobs.List(*storage_.database,
                                {TenantOf(*context), request->page_size(), request->page_token()}));
      for (v1::Job& job : page.items) {
        if (job.progress().has_validation()) {
          job.mutable_progress()->mutable_validation()->clear_columns();
        }
        *response->add_jobs() = std::move(job);
      }
      response->set_next_page_token(page.next_token);
      return absl::OkStatus();
    });
  }

  grpc::Status WatchJob(grpc::ServerContext* context, const v1::WatchJobRequest* request,
                        grpc::ServerWriter<v1::WatchJobResponse>* writer) override {
    return Handle([&]() -> absl::Status {
      const Ref job = {TenantOf(*context), request->name()};
      return Follow(job, JobWatcher(*storage_.database, job), *context, *writer);
    });
  }

  grpc::Status CancelJob(grpc::ServerContext* context, const v1::CancelJobRequest* request,
                         v1::CancelJobResponse* response) override {
    return Handle([&]() -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_job(),
                       tabgen::CancelJob(storage_, {TenantOf(*context), request->name()}));
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteJob(grpc::ServerContext* context, const v1::DeleteJobRequest* request,
                         v1::DeleteJobResponse* /*response*/) override {
    return Handle([&]() -> absl::Status {
      return tabgen::DeleteJob(storage_, {TenantOf(*context), request->name()});
    });
  }

  grpc::Status StreamRows(grpc::ServerContext* context, const v1::StreamRowsRequest* request,
                          grpc::ServerWriter<v1::StreamRowsResponse>* writer) override {
    return Handle([&]() -> absl::Status {
      const Ref job = {TenantOf(*context), request->name()};
      return Follow(job, RowReader(storage_, job.tenant, *request), *context, *writer);
    });
  }

 private:
  // Sends what `source` returns until it is done, and sleeps while it has nothing.
  template <typename Source, typename Response>
  absl::Status Follow(const Ref& job, Source source, const grpc::ServerContext& context,
                      grpc::ServerWriter<Response>& writer) {
    sql::Changes::Subscription changes(storage_.database->changes(), TopicOf(job));
    while (!context.IsCancelled()) {
      ASSIGN_OR_RETURN(const std::optional<Response> response, source.Next());
      if (response.has_value() && !writer.Write(*response)) break;
      if (source.done()) return absl::OkStatus();
      if (!response.has_value()) RETURN_IF_ERROR(changes.Wait());
    }
    return CallerGone();
  }

  Storage& storage_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewJobService(Storage& storage) {
  return std::make_unique<JobService>(storage);
}

}  // namespace tabgen
