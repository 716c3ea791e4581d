#include "core/status_macros.h"
#include "server/catalog/reports.h"
#include "server/rpc/handler.h"
#include "server/rpc/services.h"
#include "tabgen/v1/report_service.grpc.pb.h"

namespace tabgen {
namespace {

class ReportService final : public v1::ReportService::Service {
 public:
  explicit ReportService(Storage& storage) : storage_(storage) {}

  grpc::Status GetReport(grpc::ServerContext* context, const v1::GetReportRequest* request,
                         v1::GetReportResponse* response) override {
    return Handle([&]() -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_report(),
                       tabgen::GetReport(storage_, TenantOf(*context), request->name()));
      return absl::OkStatus();
    });
  }

  grpc::Status ListDependencies(grpc::ServerContext* context,
                                const v1::ListDependenciesRequest* request,
                                v1::ListDependenciesResponse* response) override {
    return Handle([&]() -> absl::Status {
      ASSIGN_OR_RETURN(*response, tabgen::ListDependencies(storage_, TenantOf(*context), *request));
      return absl::OkStatus();
    });
  }

 private:
  Storage& storage_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewReportService(Storage& storage) {
  return std::make_unique<ReportService>(storage);
}

}  // namespace tabgen
