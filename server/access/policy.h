// Which credentials belong to which tenant, and which to the workers.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "server/access/tenant.h"

namespace tabgen {

// What a call came with. A token counts before a certificate.
struct Credentials {
  std::optional<std::string> token;
  // Of a client certificate that TLS has verified.
  std::vector<std::string> certificate_names;
};

class Policy {
 public:
  // For a server without an access file: every caller is the tenant `default`.
  static constexpr std::string_view kSingleUser = R"({"tenants": [
    {"name": "default", "anonymous": true, "base_models": ["*"], "may_upload_models": true}]})";

  // `json` is a PolicyFile. The workers may also present any of `worker_tokens`.
  static absl::StatusOr<Policy> Parse(std::string_view json,
                                      const std::vector<std::string>& worker_tokens = {});

  // UNAUTHENTICATED for unknown credentials, and PERMISSION_DENIED for those of the other role.
  absl::StatusOr<const Tenant*> IdentifyTenant(const Credentials& credentials) const;
  absl::Status IdentifyWorker(const Credentials& credentials) const;

  // The jobs of a tenant that has been removed still run, under the defaults.
  Tenant Find(const std::string& name) const;

  bool AdmitsAnonymous() const;

 private:
  absl::Status Admit(const std::string& identity, const std::string& holder);
  // A tenant's name, or that of the workers. Null if there is none.
  const std::string* HolderOf(const Credentials& credentials) const;

  std::map<std::string, Tenant> tenants_;
  std::map<std::string, std::string> holders_;
};

}  // namespace tabgen
