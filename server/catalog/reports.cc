#include "server/catalog/reports.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/objects.h"
#include "server/errors.h"

namespace tabgen {
namespace {

constexpr int kDefaultPageSize = 1000;
// A repeated message's tag and length.
constexpr size_t kFramingBytes = 4;

// The object that has `role` for the report's job.
absl::StatusOr<Part> FindOutput(Storage& storage, const Ref& report, std::string_view role) {
  RETURN_IF_ERROR(CheckName("reports", report.name));
  const Ref job = {report.tenant, absl::StrCat("jobs/", IdOf(report.name))};
  return storage.database->Read([&](sql::Transaction& txn) -> absl::StatusOr<Part> {
    ASSIGN_OR_RETURN(const auto parts, ListParts(txn, {job, role}));
    if (!parts.empty()) return parts.front();
    ASSIGN_OR_RETURN(const int64_t reports, CountParts(txn, {job, role::kReport}));
    if (reports > 0) {
      return absl::FailedPreconditionError(
          absl::StrCat(report.name, " has no page; it gets one once its job has evaluated rows"));
    }
    return AboutResource(report.name, absl::NotFoundError(absl::StrCat(
                                          report.name,
                                          " does not exist; a job has a report once it has "
                                          "profiled, trained or evaluated")));
  });
}

absl::StatusOr<v1::Report> LoadReport(Storage& storage, const Ref& ref) {
  ASSIGN_OR_RETURN(const Part part, FindOutput(storage, ref, role::kReport));
  ASSIGN_OR_RETURN(const std::string bytes, ReadPart(storage.store, part));
  v1::Report report;
  if (!report.ParseFromString(bytes)) {
    return absl::DataLossError(absl::StrCat(ref.name, " is damaged; run its job again"));
  }
  report.set_name(ref.name);
  return report;
}

// One past the last dependency of the page that starts at `begin`, in a response that holds `bytes`
// already. A page is never empty.
int PageEnd(const v1::Profile& profile, int begin, int size, size_t bytes = 0) {
  int end = begin;
  for (; end < profile.dependencies_size() && end - begin < size; ++end) {
    bytes += profile.dependencies(end).ByteSizeLong() + kFramingBytes;
    if (bytes > kMaxResponseBytes && end > begin) break;
  }
  return end;
}

}  // namespace

std::string ReportNameOf(const std::string& job) { return absl::StrCat("reports/", IdOf(job)); }

absl::StatusOr<v1::Report> GetReport(Storage& storage, const std::string& tenant,
                                     const std::string& name) {
  ASSIGN_OR_RETURN(v1::Report report, LoadReport(storage, {tenant, name}));
  if (!report.has_profile()) return report;
  const int end =
      PageEnd(report.profile(), 0, kDefaultPageSize, report.evaluation().ByteSizeLong());
  auto& dependencies = *report.mutable_profile()->mutable_dependencies();
  dependencies.erase(dependencies.begin() + end, dependencies.end());
  return report;
}

absl::StatusOr<v1::ListDependenciesResponse> ListDependencies(
    Storage& storage, const std::string& tenant, const v1::ListDependenciesRequest& request) {
  ASSIGN_OR_RETURN(const v1::Report report, LoadReport(storage, {tenant, request.parent()}));
  const auto& dependencies = report.profile().dependencies();
  // A report's dependencies never change, so an index is all that a token needs to hold.
  int begin = 0;
  const bool parsed =
      request.page_token().empty() || absl::SimpleAtoi(request.page_token(), &begin);
  if (!parsed || begin < 0 || begin > dependencies.size() || request.page_size() < 0) {
    return InvalidPageError();
  }
  const int end = PageEnd(report.profile(), begin,
                          request.page_size() == 0 ? kDefaultPageSize : request.page_size());
  v1::ListDependenciesResponse page;
  page.mutable_dependencies()->Add(dependencies.begin() + begin, dependencies.begin() + end);
  if (end < dependencies.size()) page.set_next_page_token(absl::StrCat(end));
  return page;
}

absl::Status SendReportPage(Storage& storage, const Ref& report, ByteSink sink) {
  ASSIGN_OR_RETURN(const Part page, FindOutput(storage, report, role::kPage));
  return SendPart(storage.store, page, sink);
}

}  // namespace tabgen
