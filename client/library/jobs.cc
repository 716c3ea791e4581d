// Client's calls to JobService.
#include <algorithm>

#include "client/library/client.h"
#include "client/library/connection.h"
#include "client/library/requests.h"
#include "tabgen/v1/job_service.grpc.pb.h"

namespace tabgen {
namespace {

using Jobs = v1::JobService::Stub;

bool HasEnded(const v1::Job& job) {
  return job.state() == v1::JOB_STATE_SUCCEEDED || job.state() == v1::JOB_STATE_FAILED ||
         job.state() == v1::JOB_STATE_CANCELLED;
}

// OK unless the job failed or was cancelled.
absl::Status JobError(const v1::Job& job) {
  if (!HasEnded(job) || job.state() == v1::JOB_STATE_SUCCEEDED) return absl::OkStatus();
  const auto code = static_cast<absl::StatusCode>(job.failure().code());
  return absl::Status(code == absl::StatusCode::kOk ? absl::StatusCode::kUnknown : code,
                      job.failure().message());
}

// For a stream that broke off. A job's own error, such as CANCELLED, can look like an outage.
absl::Status CheckJob(Client& client, const std::string& name) {
  ASSIGN_OR_RETURN(const v1::Job job, client.GetJob(name));
  return JobError(job);
}

}  // namespace

absl::StatusOr<v1::Job> Client::CreateJob(const v1::JobSpec& spec,
                                          const v1::Scheduling& scheduling) {
  v1::CreateJobRequest request;
  *request.mutable_spec() = spec;
  *request.mutable_scheduling() = scheduling;
  request.set_request_id(NewRequestId());
  ASSIGN_OR_RETURN(const auto response, connection_->Call(&Jobs::CreateJob, request));
  return response.job();
}

absl::StatusOr<v1::Job> Client::GetJob(const std::string& name) {
  ASSIGN_OR_RETURN(const auto response,
                   connection_->Call(&Jobs::GetJob, Named<v1::GetJobRequest>(name)));
  return response.job();
}

absl::StatusOr<std::vector<v1::Job>> Client::ListJobs() {
  return AllPages<v1::Job>(
      v1::ListJobsRequest(),
      [&](const auto& request) { return connection_->Call(&Jobs::ListJobs, request); },
      [](auto& page) { return page.mutable_jobs(); });
}

absl::StatusOr<v1::Job> Client::CancelJob(const std::string& name) {
  ASSIGN_OR_RETURN(const auto response,
                   connection_->Call(&Jobs::CancelJob, Named<v1::CancelJobRequest>(name)));
  return response.job();
}

absl::Status Client::DeleteJob(const std::string& name) {
  return connection_->Call(&Jobs::DeleteJob, Named<v1::DeleteJobRequest>(name)).status();
}

absl::StatusOr<v1::Job> Client::WatchJob(
    const std::string& name, absl::FunctionRef<bool(const v1::WatchJobResponse&)> on_change) {
  v1::WatchJobResponse change;
  int64_t last_step = -1;
  RETURN_IF_ERROR(connection_->Persist([&](grpc::ClientContext& context) {
    const auto reader =
        Jobs(connection_->channel()).WatchJob(&context, Named<v1::WatchJobRequest>(name));
    bool wanted = true;
    while (wanted && reader->Read(&change)) {
      // A new stream starts again from the first validation.
      auto& validations = *change.mutable_validations();
      const auto is_new = [&](const v1::Validation& one) { return one.step() > last_step; };
      validations.erase(validations.begin(), std::ranges::find_if(validations, is_new));
      if (!validations.empty()) last_step = validations.rbegin()->step();
      wanted = on_change(change) && !HasEnded(change.job());
    }
    if (!wanted) context.TryCancel();
    grpc::Status status = reader->Finish();
    if (!wanted) return grpc::Status::OK;
    return status.ok() ? grpc::Status(grpc::UNAVAILABLE, "the stream ended early") : status;
  }));
  RETURN_IF_ERROR(JobError(change.job()));
  return change.job();
}

absl::Status Client::StreamRows(
    v1::StreamRowsRequest request,
    absl::FunctionRef<absl::Status(const v1::StreamRowsResponse&)> on_rows) {
  return connection_->Stream(
      &Jobs::StreamRows, request,
      [&](const v1::StreamRowsResponse& rows) {
        request.set_row_offset(rows.row_offset() + rows.row_count());
        return on_rows(rows);
      },
      [&] { return CheckJob(*this, request.name()); });
}

absl::Status Client::ExportRows(const std::string& job, const std::string& destination,
                                absl::FunctionRef<void(int64_t)> on_written) {
  auto request = Named<v1::ExportRowsRequest>(job);
  request.set_destination(destination);
  return connection_->Stream(
      &Jobs::ExportRows, request,
      [&](const v1::ExportRowsResponse& progress) {
        on_written(progress.row_count());
        return absl::OkStatus();
      },
      [&] { return CheckJob(*this, job); });
}

absl::Status Client::CheckDestination(const std::string& destination) {
  v1::ExportRowsRequest request;
  request.set_destination(destination);
  request.set_validate_only(true);
  return connection_->Stream(
      &Jobs::ExportRows, request, [](const v1::ExportRowsResponse&) { return absl::OkStatus(); },
      absl::OkStatus);
}

}  // namespace tabgen
