#include <utility>

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/model_transfer.h"
#include "server/queue/jobs.h"
#include "server/rpc/services.h"
#include "tabgen/v1/model_service.grpc.pb.h"

namespace tabgen {
namespace {

class ModelService final : public v1::ModelService::Service {
 public:
  ModelService(Storage& storage, Gate& gate) : storage_(storage), gate_(gate) {}

  grpc::Status GetModel(grpc::ServerContext* context, const v1::GetModelRequest* request,
                        v1::GetModelResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_model(),
                       kModels.Get(*storage_.database, {tenant.name, request->name()}));
      return absl::OkStatus();
    });
  }

  grpc::Status ListModels(grpc::ServerContext* context, const v1::ListModelsRequest* request,
                          v1::ListModelsResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(auto page,
                       kModels.List(*storage_.database,
                                    {tenant.name, request->page_size(), request->page_token()}));
      for (v1::Model& model : page.items) {
        model.mutable_summary()->clear_layout();
        *response->add_models() = std::move(model);
      }
      response->set_next_page_token(page.next_token);
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteModel(grpc::ServerContext* context, const v1::DeleteModelRequest* request,
                           v1::DeleteModelResponse* /*response*/) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      return tabgen::DeleteModel(storage_, {tenant.name, request->name()});
    });
  }

  grpc::Status ExportModel(grpc::ServerContext* context, const v1::ExportModelRequest* request,
                           grpc::ServerWriter<v1::ExportModelResponse>* writer) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(const StoredModel stored,
                       storage_.database->Read([&](sql::Transaction& txn) {
                         return FindModel(txn, {tenant.name, request->name()});
                       }));
      v1::ExportModelResponse header;
      *header.mutable_package() = stored.package;
      if (!writer->Write(header)) return CallerGone();
      RETURN_IF_ERROR(SendPart(storage_.store, stored.manifest, SendTo(*writer)));
      return SendPart(storage_.store, stored.weights, SendTo(*writer));
    });
  }

  grpc::Status ImportModel(grpc::ServerContext* context,
                           grpc::ServerReader<v1::ImportModelRequest>* reader,
                           v1::ImportModelResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(v1::ImportModelRequest request, ReadFirst(*reader));
      ASSIGN_OR_RETURN(ModelImport files, ModelImport::Begin(storage_, tenant, request));
      do {
        RETURN_IF_ERROR(files.Append(request.data()));
      } while (reader->Read(&request));
      ASSIGN_OR_RETURN(*response->mutable_model(), files.Complete());
      return absl::OkStatus();
    });
  }

 private:
  Storage& storage_;
  Gate& gate_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewModelService(Storage& storage, Gate& gate) {
  return std::make_unique<ModelService>(storage, gate);
}

}  // namespace tabgen
