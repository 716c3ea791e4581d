// Client's calls to DatasetService.
#include <utility>

#include "absl/strings/escaping.h"
#include "utf8_validity.h"

#include "client/library/client.h"
#include "client/library/connection.h"
#include "client/library/requests.h"
#include "tabgen/v1/dataset_service.grpc.pb.h"

namespace tabgen {
namespace {

using Datasets = v1::DatasetService::Stub;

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

absl::StatusOr<v1::Dataset> Client::UploadDataset(InputFile& file, const v1::ReadOptions& options,
                                                  absl::FunctionRef<void(int64_t)> on_sent) {
  v1::UploadHeader header = DescribeUpload(file, options);
  v1::UploadDatasetResponse response;
  const auto find_offset = [&]() -> absl::Status {
    v1::GetUploadRequest question;
    question.set_request_id(header.request_id());
    ASSIGN_OR_RETURN(const auto kept, connection_->Call(&Datasets::GetUpload, question));
    header.set_offset(kept.offset());
    return absl::OkStatus();
  };
  absl::Status own_error;
  bool is_repeat = false;
  const absl::Status status = connection_->Persist([&](grpc::ClientContext& context) {
    if (std::exchange(is_repeat, true)) own_error.Update(find_offset());
    if (!own_error.ok()) return grpc::Status::OK;
    const auto writer = Datasets(connection_->channel()).UploadDataset(&context, &response);
    v1::UploadDatasetRequest message;
    *message.mutable_header() = header;
    writer->Write(message);
    own_error = SendFile(file, header.offset(), *writer, on_sent);
    writer->WritesDone();
    return writer->Finish();
  });
  RETURN_IF_ERROR(own_error);
  RETURN_IF_ERROR(status);
  return response.dataset();
}

absl::StatusOr<v1::Dataset> Client::ImportDataset(const std::string& source,
                                                  const v1::ReadOptions& options) {
  constexpr std::chrono::hours kLongestCopy(6);
  v1::ImportDatasetRequest request;
  request.set_source(source);
  *request.mutable_read_options() = options;
  request.set_request_id(NewRequestId());
  ASSIGN_OR_RETURN(const auto response,
                   connection_->Call(&Datasets::ImportDataset, request, kLongestCopy));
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

}  // namespace tabgen
