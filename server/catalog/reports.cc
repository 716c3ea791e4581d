#include "server/catalog/reports.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/objects.h"

namespace tabgen {
namespace {

constexpr int kDefaultPageSize = 1000;
// A repeated message's tag and length.
constexpr size_t kFramingBytes = 4;

absl::StatusOr<v1::Report> LoadReport(Storage& storage, const Ref& ref) {
  RETURN_IF_ERROR(CheckName("reports", ref.name));
  const Ref job = {ref.tenant, absl::StrCat("jobs/", IdOf(ref.name))};
  ASSIGN_OR_RETURN(const auto parts, storage.database->Read([&](sql::Transaction& txn) {
    return ListParts(txn, {job, role::kReport});
  }));
  if (parts.empty()) {
    return absl::NotFoundError(absl::StrCat(
        ref.name, " does not exist; a job has a report once it has profiled or trained"));
  }
  ASSIGN_OR_RETURN(const std::string bytes, ReadPart(storage.store, parts.front()));
  v1::Report report;
  if (!report.ParseFromString(bytes)) {
    return absl::DataLossError(absl::StrCat(ref.name, " is damaged; run its job again"));
  }
  report.set_name(ref.name);
  return report;
}

// One past the last dependency of the page that starts at `begin`. A page is never empty.
int PageEnd(const v1::Profile& profile, int begin, int size) {
  int end = begin;
  for (size_t bytes = 0; end < profile.dependencies_size() && end - begin < size; ++end) {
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
  const int end = PageEnd(report.profile(), 0, kDefaultPageSize);
  auto& dependencies = *report.mutable_profile()->mutable_dependencies();
  dependencies.erase(dependencies.begin() + end, dependencies.end());
  return report;
}

absl::StatusOr<v1::ListDependenciesResponse> ListDependencies(
    Storage& storage, const std::string& tenant, const v1::ListDependenciesRequest& request) {
  ASSIGN_OR_RETURN(const v1::Report report, LoadReport(storage, {tenant, request.parent()}));
  const auto& dependencies = report.profile().dependencies();
  // A report never changes, so an index is all that a token needs to hold.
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

}  // namespace tabgen
