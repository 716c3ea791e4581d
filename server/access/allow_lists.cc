#include "server/access/allow_lists.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "core/quoted.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

// NAME or OWNER/NAME, as on the Hugging Face Hub.
bool IsModelName(std::string_view name) {
  const std::vector<std::string_view> parts = absl::StrSplit(name, '/');
  return parts.size() <= 2 && std::ranges::all_of(parts, [](std::string_view part) {
           return !part.empty() && part.front() != '.' && std::ranges::all_of(part, [](char c) {
             return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
           });
         });
}

// An operator's URL without its credentials and parameters, and with a slash at its end.
std::string FolderOf(std::string_view url) {
  url = absl::StripPrefix(url.substr(0, url.find('?')), "s3://");
  url.remove_prefix(url.substr(0, url.find('/')).rfind('@') + 1);
  return absl::StrCat("s3://", absl::StripSuffix(url, "/"), "/");
}

}  // namespace

absl::Status CheckBaseModel(const Tenant& tenant, const v1::TrainSpec& spec) {
  if (!spec.base_model_files().empty()) return CheckMayUploadModels(tenant);
  const std::string& name = spec.base_model();
  if (name.empty()) return absl::OkStatus();
  if (!IsModelName(name)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the base model ", Quoted(name),
                     " is not a name such as distilbert/distilgpt2; to use a folder, upload its "
                     "files, as tabgen-client does for one that exists"));
  }
  const auto matches = [&](std::string_view pattern) {
    return absl::ConsumeSuffix(&pattern, "*") ? name.starts_with(pattern) : name == pattern;
  };
  if (std::ranges::any_of(tenant.base_models, matches)) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat("the base model ", Quoted(name),
                   " is not allowed; leave it out, or ask the operator to add it to base_models"));
}

absl::Status CheckMayUploadModels(const Tenant& tenant) {
  if (tenant.may_upload_models) return absl::OkStatus();
  return absl::PermissionDeniedError(
      "this tenant may not bring its own models; ask the operator to set may_upload_models");
}

absl::StatusOr<BucketFile> FindInBuckets(const std::vector<std::string>& allowed,
                                         std::string_view url, const ObjectStore& own) {
  for (const std::string& entry : allowed) {
    std::string_view key = url;
    if (!absl::ConsumePrefix(&key, FolderOf(entry))) continue;
    ASSIGN_OR_RETURN(ObjectStore store, ObjectStore::Open(entry));
    if (absl::StrCat(store.Location(), "/", key).starts_with(own.Location() + "/")) break;
    return BucketFile{.store = std::move(store), .key = std::string(key)};
  }
  return absl::PermissionDeniedError(
      absl::StrCat(Quoted(url),
                   " is in no bucket that is allowed for this; ask the operator to add it to "
                   "readable_buckets or writable_buckets"));
}

}  // namespace tabgen
