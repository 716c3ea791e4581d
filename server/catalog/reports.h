// Reads the reports that jobs have published, in pieces that fit a response.
#pragma once

#include <string>

#include "absl/status/statusor.h"

#include "server/catalog/names.h"
#include "server/catalog/storage.h"
#include "tabgen/v1/report_service.pb.h"

namespace tabgen {

// The name of a job's report.
std::string ReportNameOf(const std::string& job);

// The report, with the first page of its dependencies.
absl::StatusOr<v1::Report> GetReport(Storage& storage, const std::string& tenant,
                                     const std::string& name);

absl::StatusOr<v1::ListDependenciesResponse> ListDependencies(
    Storage& storage, const std::string& tenant, const v1::ListDependenciesRequest& request);

// Sends the HTML page of a report's evaluation.
absl::Status SendReportPage(Storage& storage, const Ref& report, ByteSink sink);

}  // namespace tabgen
