// Client's calls to ReportService.
#include <limits>

#include "client/library/client.h"
#include "client/library/connection.h"
#include "client/library/requests.h"
#include "tabgen/v1/report_service.grpc.pb.h"

namespace tabgen {

using Reports = v1::ReportService::Stub;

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

absl::StatusOr<std::string> Client::GetPage(const std::string& report) {
  std::string page;
  RETURN_IF_ERROR(connection_->Stream(
      &Reports::StreamPage, Named<v1::StreamPageRequest>(report),
      [&](const v1::StreamPageResponse& part) {
        page += part.data();
        return absl::OkStatus();
      },
      [&] {
        page.clear();
        return absl::OkStatus();
      }));
  return page;
}

}  // namespace tabgen
