#include <utility>

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/queue/job_record.h"
#include "server/queue/job_watcher.h"
#include "server/queue/jobs.h"
#include "server/queue/row_exporter.h"
#include "server/queue/row_reader.h"
#include "server/rpc/services.h"
#include "tabgen/v1/job_service.grpc.pb.h"

namespace tabgen {
namespace {

class JobService final : public v1::JobService::Service {
 public:
  JobService(Storage& storage, Gate& gate) : storage_(storage), gate_(gate) {}

  grpc::Status CreateJob(grpc::ServerContext* context, const v1::CreateJobRequest* request,
                         v1::CreateJobResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_job(), tabgen::CreateJob(storage_, tenant, *request));
      return absl::OkStatus();
    });
  }

  grpc::Status GetJob(grpc::ServerContext* context, const v1::GetJobRequest* request,
                      v1::GetJobResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_job(),
                       kJobs.Get(*storage_.database, {tenant.name, request->name()}));
      return absl::OkStatus();
    });
  }

  grpc::Status ListJobs(grpc::ServerContext* context, const v1::ListJobsRequest* request,
                        v1::ListJobsResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(auto page, kJobs.List(*storage_.database, {tenant.name, request->page_size(),
                                                                  request->page_token()}));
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
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      const Ref job = {tenant.name, request->name()};
      return Follow(job, JobWatcher(*storage_.database, job), *context, *writer);
    });
  }

  grpc::Status CancelJob(grpc::ServerContext* context, const v1::CancelJobRequest* request,
                         v1::CancelJobResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_job(),
                       tabgen::CancelJob(storage_, {tenant.name, request->name()}));
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteJob(grpc::ServerContext* context, const v1::DeleteJobRequest* request,
                         v1::DeleteJobResponse* /*response*/) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      return tabgen::DeleteJob(storage_, {tenant.name, request->name()});
    });
  }

  grpc::Status StreamRows(grpc::ServerContext* context, const v1::StreamRowsRequest* request,
                          grpc::ServerWriter<v1::StreamRowsResponse>* writer) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      const Ref job = {tenant.name, request->name()};
      return Follow(job, RowReader(storage_, job.tenant, *request), *context, *writer);
    });
  }

  grpc::Status ExportRows(grpc::ServerContext* context, const v1::ExportRowsRequest* request,
                          grpc::ServerWriter<v1::ExportRowsResponse>* writer) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(RowExporter exporter, RowExporter::Open(storage_, tenant, *request));
      if (request->validate_only()) return absl::OkStatus();
      return Follow({tenant.name, request->name()}, std::move(exporter), *context, *writer);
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
  Gate& gate_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewJobService(Storage& storage, Gate& gate) {
  return std::make_unique<JobService>(storage, gate);
}

}  // namespace tabgen
