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
  absl::Status read_status;
  bool is_repeat = false;
  const absl::Status status = connection_->Persist([&](const std::stop_token& stop) {
    Datasets stub(connection_->channel());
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
    writer->Write(message);
    read_status = SendFile(file, header.offset(), *writer, on_sent);
    writer->WritesDone();
    return writer->Finish();
  });
  RETURN_IF_ERROR(read_status);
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
