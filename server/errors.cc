#include "server/errors.h"

#include <utility>

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "error_details.pb.h"

#include "server/catalog/proto_time.h"

namespace tabgen {
namespace {

constexpr std::string_view kTypePrefix = "type.googleapis.com/google.rpc.";

template <typename Detail>
std::string TypeUrl() {
  return absl::StrCat(kTypePrefix, Detail::descriptor()->name());
}

template <typename Detail>
absl::Status With(absl::Status status, const Detail& detail) {
  status.SetPayload(TypeUrl<Detail>(), detail.SerializeAsCord());
  return status;
}

}  // namespace

absl::Status AboutField(std::string_view field, absl::Status status) {
  details::BadRequest detail;
  detail.add_field_violations()->set_field(field);
  return With(std::move(status), detail);
}

absl::Status AboutResource(std::string_view name, absl::Status status) {
  details::ResourceInfo detail;
  detail.set_resource_type(name.substr(0, name.find('/')));
  detail.set_resource_name(name);
  return With(std::move(status), detail);
}

absl::Status OverQuota(std::string_view tenant, std::string_view quota, int64_t limit,
                       std::string_view remedy) {
  details::QuotaFailure detail;
  auto& violation = *detail.add_violations();
  violation.set_subject(absl::StrCat("tenant:", tenant));
  violation.set_quota_id(quota);
  violation.set_quota_value(limit);
  return With(absl::ResourceExhaustedError(
                  absl::StrCat("this would exceed the quota of ", limit, " ", quota, "; ", remedy)),
              detail);
}

absl::Status RetryLater(absl::Status status) {
  details::RetryInfo detail;
  *detail.mutable_retry_delay() = ToProto(kRetryLaterDelay);
  return With(std::move(status), detail);
}

bool SaysRetryLater(const absl::Status& status) {
  return status.GetPayload(TypeUrl<details::RetryInfo>()).has_value();
}

std::string EncodeDetails(const absl::Status& status) {
  details::Status encoded;
  status.ForEachPayload([&](std::string_view type_url, const absl::Cord& value) {
    if (!type_url.starts_with(kTypePrefix)) return;
    auto& any = *encoded.add_details();
    any.set_type_url(type_url);
    any.set_value(std::string(value));
  });
  if (encoded.details().empty()) return "";
  encoded.set_code(status.raw_code());
  encoded.set_message(status.message());
  return encoded.SerializeAsString();
}

}  // namespace tabgen
