#include <utility>

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/queue/jobs.h"
#include "server/rpc/handler.h"
#include "server/rpc/services.h"
#include "tabgen/v1/model_service.grpc.pb.h"

namespace tabgen {
namespace {

class ModelService final : public v1::ModelService::Service {
 public:
  explicit ModelService(Storage& storage) : storage_(storage) {}

  grpc::Status GetModel(grpc::ServerContext* context, const v1::GetModelRequest* request,
                        v1::GetModelResponse* response) override {
    return Handle([&]() -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_model(),
                       kModels.Get(*storage_.database, {TenantOf(*context), request->name()}));
      return absl::OkStatus();
    });
  }

  grpc::Status ListModels(grpc::ServerContext* context, const v1::ListModelsRequest* request,
                          v1::ListModelsResponse* response) override {
    return Handle([&]() -> absl::Status {
      ASSIGN_OR_RETURN(auto page,
                       kModels.List(*storage_.database, {TenantOf(*context), request->page_size(),
                                                         request->page_token()}));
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
    return Handle([&]() -> absl::Status {
      return tabgen::DeleteModel(storage_, {TenantOf(*context), request->name()});
    });
  }

 private:
  Storage& storage_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewModelService(Storage& storage) {
  return std::make_unique<ModelService>(storage);
}

}  // namespace tabgen
