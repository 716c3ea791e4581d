#include "client/library/client.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/escaping.h"
#include "utf8_validity.h"

#include "client/library/connection.h"

namespace tabgen {
namespace {

using Datasets = v1::DatasetService::Stub;
using Jobs = v1::JobService::Stub;
using Models = v1::ModelService::Stub;
using Reports = v1::ReportService::Stub;

template <typename Request>
Request Named(const std::string& name) {
  Request request;
  request.set_name(name);
  return request;
}

// Joins the items of all pages. `get_page` takes a request, and `items` a response.
template <typename Item, typename Request>
absl::StatusOr<std::vector<Item>> AllPages(Request request, auto get_page, auto items) {
  std::vector<Item> all;
  do {
    ASSIGN_OR_RETURN(auto page, get_page(request));
    for (Item& item : *items(page)) all.push_back(std::move(item));
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return all;
}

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

v1::UploadHeader DescribeUpload(const InputFile& file, const v1::ReadOptions& options) {
  v1::UploadHeader header;
  header.set_request_id(NewRequestId());
  // A file's name can hold any bytes, and the server takes only text.
  const std::string name = file.path().filename();
  header.set_file_name(utf8_range::IsStructurallyValid(name) ? name : absl::CHexEscape(name));
  *header.mutable_read_options() = options;
  header.set_size_bytes(file.size());
  header.set_crc32c(file.crc32c());
  return header;
}

}  // namespace

Client::Client(ClientOptions options)
    : connection_(std::make_unique<Connection>(std::move(options))) {}

Client::~Client() = default;

absl::StatusOr<v1::Dataset> Client::UploadDataset(InputFile& file, const v1::ReadOptions& options,
                                                  absl::FunctionRef<void(int64_t)> on_sent) {
  Datasets stub(connection_->channel());
  v1::UploadHeader header = DescribeUpload(file, options);
  v1::UploadDatasetResponse response;
  absl::Status read_status;
  bool is_repeat = false;
  const absl::Status status = connection_->Persist([&](const std::stop_token& stop) {
    if (std::exchange(is_repeat, true)) {
      CallContext context(stop, Connection::kCallTimeout);
      v1::GetUploadRequest question;
      question.set_request_id(header.request_id());
      v1::GetUploadResponse kept;
      if (grpc::Status asked = stub.GetUpload(&context, question, &kept); !asked.ok()) return asked;
      header.set_offset(kept.offset());
    }
    CallContext context(stop);
    const auto writer = stub.UploadDataset(&context, &response);
    v1::UploadDatasetRequest message;
    *message.mutable_header() = header;
    for (int64_t offset = header.offset(); writer->Write(message);) {
      on_sent(offset);
      absl::StatusOr<std::string> piece = file.ReadPiece(offset);
      read_status = piece.status();
      if (!piece.ok() || piece->empty()) break;
      offset += std::ssize(*piece);
      message.clear_header();
      message.set_data(*std::move(piece));
    }
    writer->WritesDone();
    return writer->Finish();
  });
  RETURN_IF_ERROR(read_status);
  RETURN_IF_ERROR(status);
  return response.dataset();
}

absl::StatusOr<v1::Dataset> Client::GetDataset(const std::string& name) {
  ASSIGN_OR_RETURN(const auto response,
                   connection_->Call(&Datasets::GetDataset, Named<v1::GetDatasetRequest>(name)));
  return response.dataset();
}

absl::StatusOr<std::vector<v1::Dataset>> Client::ListDatasets() {
  return AllPages<v1::Dataset>(
      v1::ListDatasetsRequest(),
      [&](const auto& request) { return connection_->Call(&Datasets::ListDatasets, request); },
      [](auto& page) { return page.mutable_datasets(); });
}

absl::Status Client::DeleteDataset(const std::string& name) {
  return connection_->Call(&Datasets::DeleteDataset, Named<v1::DeleteDatasetRequest>(name))
      .status();
}

absl::StatusOr<v1::Job> Client::CreateJob(const v1::JobSpec& spec) {
  v1::CreateJobRequest request;
  *request.mutable_spec() = spec;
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
  Jobs stub(connection_->channel());
  v1::WatchJobResponse change;
  int64_t last_step = -1;
  RETURN_IF_ERROR(connection_->Persist([&](const std::stop_token& stop) {
    CallContext context(stop);
    const auto reader = stub.WatchJob(&context, Named<v1::WatchJobRequest>(name));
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
  Jobs stub(connection_->channel());
  absl::Status final_error;
  RETURN_IF_ERROR(connection_->Persist([&](const std::stop_token& stop) {
    CallContext context(stop);
    const auto reader = stub.StreamRows(&context, request);
    for (v1::StreamRowsResponse rows; final_error.ok() && reader->Read(&rows);) {
      final_error = on_rows(rows);
      request.set_row_offset(rows.row_offset() + rows.row_count());
    }
    if (!final_error.ok()) context.TryCancel();
    const grpc::Status status = reader->Finish();
    // A job's own error, such as CANCELLED, can look like an outage.
    if (final_error.ok() && IsOutage(FromGrpc(status))) {
      CallContext check(stop, Connection::kCallTimeout);
      v1::GetJobResponse response;
      if (stub.GetJob(&check, Named<v1::GetJobRequest>(request.name()), &response).ok()) {
        final_error = JobError(response.job());
      }
    }
    return final_error.ok() ? status : grpc::Status::OK;
  }));
  return final_error;
}

absl::StatusOr<v1::Model> Client::GetModel(const std::string& name) {
  ASSIGN_OR_RETURN(const auto response,
                   connection_->Call(&Models::GetModel, Named<v1::GetModelRequest>(name)));
  return response.model();
}

absl::StatusOr<std::vector<v1::Model>> Client::ListModels() {
  return AllPages<v1::Model>(
      v1::ListModelsRequest(),
      [&](const auto& request) { return connection_->Call(&Models::ListModels, request); },
      [](auto& page) { return page.mutable_models(); });
}

absl::Status Client::DeleteModel(const std::string& name) {
  return connection_->Call(&Models::DeleteModel, Named<v1::DeleteModelRequest>(name)).status();
}

absl::StatusOr<v1::Report> Client::GetReport(const std::string& name) {
  ASSIGN_OR_RETURN(const auto response,
                   connection_->Call(&Reports::GetReport, Named<v1::GetReportRequest>(name)));
  return response.report();
}

absl::StatusOr<std::vector<v1::Dependency>> Client::ListDependencies(const std::string& report) {
  v1::ListDependenciesRequest first;
  first.set_parent(report);
  first.set_page_size(std::numeric_limits<int32_t>::max());
  return AllPages<v1::Dependency>(
      first,
      [&](const auto& request) { return connection_->Call(&Reports::ListDependencies, request); },
      [](auto& page) { return page.mutable_dependencies(); });
}

}  // namespace tabgen
