#include "core/status_macros.h"
#include "server/catalog/reports.h"
#include "server/rpc/services.h"
#include "tabgen/v1/report_service.grpc.pb.h"

namespace tabgen {
namespace {

class ReportService final : public v1::ReportService::Service {
 public:
  ReportService(Storage& storage, Gate& gate) : storage_(storage), gate_(gate) {}

  grpc::Status GetReport(grpc::ServerContext* context, const v1::GetReportRequest* request,
                         v1::GetReportResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_report(),
                       tabgen::GetReport(storage_, tenant.name, request->name()));
      return absl::OkStatus();
    });
  }

  grpc::Status ListDependencies(grpc::ServerContext* context,
                                const v1::ListDependenciesRequest* request,
                                v1::ListDependenciesResponse* response) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) -> absl::Status {
      ASSIGN_OR_RETURN(*response, tabgen::ListDependencies(storage_, tenant.name, *request));
      return absl::OkStatus();
    });
  }

  grpc::Status StreamPage(grpc::ServerContext* context, const v1::StreamPageRequest* request,
                          grpc::ServerWriter<v1::StreamPageResponse>* writer) override {
    return gate_.ForTenant(context, [&](const Tenant& tenant) {
      return SendReportPage(storage_, {tenant.name, request->name()}, SendTo(*writer));
    });
  }

 private:
  Storage& storage_;
  Gate& gate_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewReportService(Storage& storage, Gate& gate) {
  return std::make_unique<ReportService>(storage, gate);
}

}  // namespace tabgen
