#include "server/access/policy.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "access/policy_file.pb.h"
#include "google/protobuf/json/json.h"
#include "openssl/sha.h"

#include "core/quoted.h"
#include "core/status_macros.h"
#include "server/catalog/proto_time.h"

namespace tabgen {
namespace {

// Neither can be a tenant's name, or another identity.
constexpr const char* kWorkers = "the workers";
constexpr const char* kAnonymous = "anonymous";

// Only hashes are compared, so the time that it takes says nothing about a token.
std::string TokenIdentity(std::string_view token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash = {};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), hash.data());
  return "token " + absl::BytesToHexString(std::string(hash.begin(), hash.end()));
}

std::string CertificateIdentity(const std::string& name) { return "certificate " + name; }

absl::StatusOr<std::vector<std::string>> IdentitiesOf(const access::Credentials& credentials) {
  std::vector<std::string> identities;
  for (const std::string& hash : credentials.token_sha256()) {
    if (hash.size() != 2 * size_t{SHA256_DIGEST_LENGTH} ||
        !std::ranges::all_of(hash, absl::ascii_isxdigit)) {
      // It may be the token itself, so it is not repeated.
      return absl::InvalidArgumentError(
          "a token_sha256 is not 64 hexadecimal digits; make it with: printf %s TOKEN | sha256sum");
    }
    identities.push_back(absl::StrCat("token ", absl::AsciiStrToLower(hash)));
  }
  for (const std::string& name : credentials.certificate_names()) {
    identities.push_back(CertificateIdentity(name));
  }
  return identities;
}

// The name is also a folder in the store.
bool IsTenantName(std::string_view name) {
  return !name.empty() && name.size() < 64 &&
         std::ranges::all_of(
             name,
             [](char c) {
               return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '-' || c == '_';
             });
}

absl::Status CheckTenant(const Tenant& tenant) {
  const auto invalid = [&](std::string_view problem) {
    return absl::InvalidArgumentError(absl::StrCat("tenant ", Quoted(tenant.name), ": ", problem));
  };
  if (!IsTenantName(tenant.name)) {
    return invalid("a name is 1 to 63 lower-case letters, digits, '-' or '_'");
  }
  const Quota& quota = tenant.quota;
  if (!std::isfinite(tenant.weight) || tenant.weight <= 0 ||
      tenant.result_lifetime <= absl::ZeroDuration() ||
      std::min({quota.stored_bytes, quota.rows_per_job, quota.running_jobs, quota.unfinished_jobs,
                quota.open_calls}) < 0) {
    return invalid("its weight must be positive, and no quota or lifetime may be negative");
  }
  const auto is_bucket = [](const std::string& url) { return url.starts_with("s3://"); };
  if (!std::ranges::all_of(tenant.readable_buckets, is_bucket) ||
      !std::ranges::all_of(tenant.writable_buckets, is_bucket)) {
    return invalid("write each bucket as s3://BUCKET or s3://BUCKET/PREFIX");
  }
  return absl::OkStatus();
}

Tenant ToTenant(const access::Tenant& entry) {
  const auto list = [](const auto& field) { return std::vector(field.begin(), field.end()); };
  Tenant tenant = {.name = entry.name(),
                   .base_models = list(entry.base_models()),
                   .may_upload_models = entry.may_upload_models(),
                   .readable_buckets = list(entry.readable_buckets()),
                   .writable_buckets = list(entry.writable_buckets())};
  if (entry.has_weight()) tenant.weight = entry.weight();
  if (entry.has_result_lifetime()) tenant.result_lifetime = FromProto(entry.result_lifetime());
  if (tenant.result_lifetime == absl::ZeroDuration()) {
    tenant.result_lifetime = absl::InfiniteDuration();
  }
  const access::Quota& quota = entry.quota();
  if (quota.has_stored_bytes()) tenant.quota.stored_bytes = quota.stored_bytes();
  if (quota.has_rows_per_job()) tenant.quota.rows_per_job = quota.rows_per_job();
  if (quota.has_running_jobs()) tenant.quota.running_jobs = quota.running_jobs();
  if (quota.has_unfinished_jobs()) tenant.quota.unfinished_jobs = quota.unfinished_jobs();
  if (quota.has_open_calls()) tenant.quota.open_calls = quota.open_calls();
  return tenant;
}

}  // namespace

absl::StatusOr<Policy> Policy::Parse(std::string_view json,
                                     const std::vector<std::string>& worker_tokens) {
  access::PolicyFile file;
  RETURN_IF_ERROR(google::protobuf::json::JsonStringToMessage(json, &file));
  Policy policy;
  for (const access::Tenant& entry : file.tenants()) {
    const Tenant tenant = ToTenant(entry);
    RETURN_IF_ERROR(CheckTenant(tenant));
    if (!policy.tenants_.emplace(tenant.name, tenant).second) {
      return absl::InvalidArgumentError(absl::StrCat("two tenants are named ", tenant.name));
    }
    ASSIGN_OR_RETURN(auto identities, IdentitiesOf(entry.credentials()));
    if (entry.anonymous()) identities.emplace_back(kAnonymous);
    for (const std::string& each : identities) RETURN_IF_ERROR(policy.Admit(each, tenant.name));
  }
  ASSIGN_OR_RETURN(auto identities, IdentitiesOf(file.workers()));
  for (const std::string& token : worker_tokens) identities.push_back(TokenIdentity(token));
  for (const std::string& each : identities) RETURN_IF_ERROR(policy.Admit(each, kWorkers));
  return policy;
}

absl::Status Policy::Admit(const std::string& identity, const std::string& holder) {
  const std::string& earlier = holders_.emplace(identity, holder).first->second;
  if (earlier == holder) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      earlier, " and ", holder, " share a credential or are both anonymous; give each its own"));
}

const std::string* Policy::HolderOf(const Credentials& credentials) const {
  std::vector<std::string> identities;
  if (credentials.token.has_value()) {
    identities.push_back(TokenIdentity(*credentials.token));
  } else {
    for (const std::string& name : credentials.certificate_names) {
      identities.push_back(CertificateIdentity(name));
    }
    identities.emplace_back(kAnonymous);
  }
  for (const std::string& identity : identities) {
    if (const auto found = holders_.find(identity); found != holders_.end()) return &found->second;
  }
  return nullptr;
}

absl::StatusOr<const Tenant*> Policy::IdentifyTenant(const Credentials& credentials) const {
  const std::string* holder = HolderOf(credentials);
  if (holder == nullptr) {
    return absl::UnauthenticatedError(
        credentials.token.has_value()
            ? "the server does not know this token; ask its operator for one"
            : "the server needs a token or a known certificate; set TABGEN_TOKEN, or send the "
              "header 'authorization: Bearer TOKEN'");
  }
  if (*holder == kWorkers) {
    return absl::PermissionDeniedError("this is the workers' credential; use a tenant's");
  }
  return &tenants_.at(*holder);
}

absl::Status Policy::IdentifyWorker(const Credentials& credentials) const {
  const std::string* holder = HolderOf(credentials);
  if (holder != nullptr && *holder == kWorkers) return absl::OkStatus();
  const bool is_tenant = holder != nullptr && holder != HolderOf({});
  return absl::Status(
      is_tenant ? absl::StatusCode::kPermissionDenied : absl::StatusCode::kUnauthenticated,
      "only workers may call this; give the worker --token-file with the worker.token in the "
      "server's data folder, or set TABGEN_WORKER_TOKEN for both");
}

Tenant Policy::Find(const std::string& name) const {
  const auto found = tenants_.find(name);
  return found == tenants_.end() ? Tenant{.name = name} : found->second;
}

bool Policy::AdmitsAnonymous() const { return holders_.contains(kAnonymous); }

}  // namespace tabgen
