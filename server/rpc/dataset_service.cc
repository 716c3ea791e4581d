#include <utility>

#include "core/status_macros.h"
#include "server/access/allow_lists.h"
#include "server/catalog/collection.h"
#include "server/catalog/upload.h"
#include "server/queue/jobs.h"
#include "server/rpc/services.h"
#include "tabgen/v1/dataset_service.grpc.pb.h"

namespace tabgen {
namespace {

class DatasetService final : public v1::DatasetService::Service {
 public:
  DatasetService(Storage& storage, Gate& gate) : storage_(storage), gate_(gate) {}

  grpc::Status UploadDataset(grpc::ServerContext* context,
                             grpc::ServerReader<v1::UploadDatasetRequest>* reader,
                             v1::UploadDatasetResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_dataset(), Receive(tenant, *context, *reader));
      return absl::OkStatus();
    });
  }

  grpc::Status ImportDataset(grpc::ServerContext* context, const v1::ImportDatasetRequest* request,
                             v1::ImportDatasetResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_dataset(), Copy(tenant, *context, *request));
      return absl::OkStatus();
    });
  }

  grpc::Status GetUpload(grpc::ServerContext* context, const v1::GetUploadRequest* request,
                         v1::GetUploadResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(const int64_t offset,
                       UploadOffset(*storage_.database, tenant.name, request->request_id()));
      response->set_offset(offset);
      return absl::OkStatus();
    });
  }

  grpc::Status GetDataset(grpc::ServerContext* context, const v1::GetDatasetRequest* request,
                          v1::GetDatasetResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_dataset(),
                       kDatasets.Get(*storage_.database, {tenant.name, request->name()}));
      return absl::OkStatus();
    });
  }

  grpc::Status ListDatasets(grpc::ServerContext* context, const v1::ListDatasetsRequest* request,
                            v1::ListDatasetsResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(auto page,
                       kDatasets.List(*storage_.database,
                                      {tenant.name, request->page_size(), request->page_token()}));
      for (v1::Dataset& dataset : page.items) {
        *response->add_datasets() = std::move(dataset);
      }
      response->set_next_page_token(page.next_token);
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteDataset(grpc::ServerContext* context, const v1::DeleteDatasetRequest* request,
                             v1::DeleteDatasetResponse* /*response*/) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      return tabgen::DeleteDataset(storage_, {tenant.name, request->name()});
    });
  }

 private:
  absl::StatusOr<v1::Dataset> Receive(const Tenant& tenant, const grpc::ServerContext& context,
                                      grpc::ServerReader<v1::UploadDatasetRequest>& reader) {
    ASSIGN_OR_RETURN(v1::UploadDatasetRequest request, ReadFirst(reader));
    ASSIGN_OR_RETURN(Upload upload, Upload::Begin(storage_, tenant, request.header()));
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

  absl::StatusOr<v1::Dataset> Copy(const Tenant& tenant, const grpc::ServerContext& context,
                                   const v1::ImportDatasetRequest& request) {
    ASSIGN_OR_RETURN(const BucketFile file,
                     FindInBuckets(tenant.readable_buckets, request.source(), storage_.store));
    ASSIGN_OR_RETURN(const int64_t size, file.store.Size(file.key));
    v1::UploadHeader header;
    header.set_request_id(request.request_id());
    header.set_file_name(file.FileName());
    *header.mutable_read_options() = request.read_options();
    header.set_size_bytes(size);
    ASSIGN_OR_RETURN(Upload upload, Upload::Begin(storage_, tenant, std::move(header)));
    if (upload.existing().has_value()) return *upload.existing();
    RETURN_IF_ERROR(file.store.Read(file.key, [&](std::string_view piece) {
      return context.IsCancelled() ? CallerGone() : upload.Append(piece);
    }));
    return upload.Complete();
  }

  Storage& storage_;
  Gate& gate_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewDatasetService(Storage& storage, Gate& gate) {
  return std::make_unique<DatasetService>(storage, gate);
}

}  // namespace tabgen
