#include "server/access/live_policy.h"

#include <cerrno>
#include <fstream>
#include <iterator>

#include "absl/strings/str_cat.h"

namespace tabgen {

absl::Status LivePolicy::Load() {
  std::string json(Policy::kSingleUser);
  if (!source_.file.empty()) {
    std::ifstream file(source_.file);
    if (!file) return absl::ErrnoToStatus(errno, "cannot read " + source_.file.string());
    json.assign(std::istreambuf_iterator(file), {});
  }
  absl::StatusOr<Policy> policy = Policy::Parse(json, source_.worker_tokens);
  if (!policy.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(source_.file.string(), ": ", policy.status().message()));
  }
  if (source_.needs_authentication && policy->AdmitsAnonymous()) {
    return absl::FailedPreconditionError(
        "listening beyond loopback needs authentication; pass --access with a file that has no "
        "anonymous tenant, or --insecure if the network is trusted");
  }
  const absl::MutexLock lock(mutex_);
  policy_ = std::make_shared<Policy>(*std::move(policy));
  return absl::OkStatus();
}

std::shared_ptr<const Policy> LivePolicy::Get() const {
  const absl::MutexLock lock(mutex_);
  return policy_;
}

}  // namespace tabgen
