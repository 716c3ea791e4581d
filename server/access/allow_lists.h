// What a tenant may have the service fetch or write: base models, and files in buckets.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "core/object_store.h"
#include "server/access/tenant.h"
#include "tabgen/v1/spec.pb.h"

namespace tabgen {

// INVALID_ARGUMENT for a path or an address, and PERMISSION_DENIED for a name that is not on the
// tenant's list. A recipe's own base model is always allowed.
absl::Status CheckBaseModel(const Tenant& tenant, const v1::TrainSpec& spec);

absl::Status CheckMayUploadModels(const Tenant& tenant);

struct BucketFile {
  // The key's last segment.
  std::string FileName() const { return key.substr(key.rfind('/') + 1); }

  ObjectStore store;
  std::string key;
};

// Finds a caller's `url` under one of the `allowed` URLs, or is PERMISSION_DENIED. The endpoint and
// the credentials come from that one alone. Nothing in the service's `own` store is ever allowed.
absl::StatusOr<BucketFile> FindInBuckets(const std::vector<std::string>& allowed,
                                         std::string_view url, const ObjectStore& own);

}  // namespace tabgen
