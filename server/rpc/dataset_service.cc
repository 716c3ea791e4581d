#include <utility>

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/upload.h"
#include "server/queue/jobs.h"
#include "server/rpc/handler.h"
#include "server/rpc/services.h"
#include "tabgen/v1/dataset_service.grpc.pb.h"

namespace tabgen {
namespace {

class DatasetService final : public v1::DatasetService::Service {
 public:
  explicit DatasetService(Storage& storage) : storage_(storage) {}

  grpc::Status UploadDataset(grpc::ServerContext* context,
                             grpc::ServerReader<v1::UploadDatasetRequest>* reader,
                             v1::UploadDatasetResponse* response) override {
    return Handle([&]() -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_dataset(), Receive(*context, *reader));
      return absl::OkStatus();
    });
  }

  grpc::Status GetUpload(grpc::ServerContext* context, const v1::GetUploadRequest* request,
                         v1::GetUploadResponse* response) override {
    return Handle([&]() -> absl::Status {
      ASSIGN_OR_RETURN(const int64_t offset,
                       UploadOffset(*storage_.database, TenantOf(*context), request->request_id()));
      response->set_offset(offset);
      return absl::OkStatus();
    });
  }

  grpc::Status GetDataset(grpc::ServerContext* context, const v1::GetDatasetRequest* request,
                          v1::GetDatasetResponse* response) override {
    return Handle([&]() -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_dataset(),
                       kDatasets.Get(*storage_.database, {TenantOf(*context), request->name()}));
      return absl::OkStatus();
    });
  }

  grpc::Status ListDatasets(grpc::ServerContext* context, const v1::ListDatasetsRequest* request,
                            v1::ListDatasetsResponse* response) override {
    return Handle([&]() -> absl::Status {
      ASSIGN_OR_RETURN(auto page,
                       kDatasets.List(*storage_.database, {TenantOf(*context), request->page_size(),
                                                           request->page_token()}));
      for (v1::Dataset& dataset : page.items) {
        *response->add_datasets() = std::move(dataset);
      }
      response->set_next_page_token(page.next_token);
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteDataset(grpc::ServerContext* context, const v1::DeleteDatasetRequest* request,
                             v1::DeleteDatasetResponse* /*response*/) override {
    return Handle([&]() -> absl::Status {
      return tabgen::DeleteDataset(storage_, {TenantOf(*context), request->name()});
    });
  }

 private:
  absl::StatusOr<v1::Dataset> Receive(const grpc::ServerContext& context,
                                      grpc::ServerReader<v1::UploadDatasetRequest>& reader) {
    v1::UploadDatasetRequest request;
    reader.Read(&request);
    ASSIGN_OR_RETURN(Upload upload, Upload::Begin(storage_, TenantOf(context), request.header()));
    if (upload.existing().has_value()) return *upload.existing();
    do {
      RETURN_IF_ERROR(upload.Append(request.data()));
    } while (reader.Read(&request));
    RETURN_IF_ERROR(upload.Save());
    // Read ends the same way for a broken stream as for a whole one, and gRPC marks the call as
    // cancelled a moment later. A send goes through the transport, which knows by then.
    reader.SendInitialMetadata();
    if (context.IsCancelled()) return CallerGone();
    return upload.Complete();
  }

  Storage& storage_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewDatasetService(Storage& storage) {
  return std::make_unique<DatasetService>(storage);
}

}  // namespace tabgen
