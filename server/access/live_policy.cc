#include "server/access/live_policy.h"

#include <cerrno>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace tabgen {

absl::Status LivePolicy::Load() {
  std::string json(Policy::kSingleUser);
  if (!source_.file.empty()) {
    std::ifstream file(source_.file);
    if (!file || std::getline(file, json, '\0').bad()) {
      return absl::ErrnoToStatus(errno, "cannot read " + source_.file.string());
    }
  }
  absl::StatusOr<Policy> policy = Policy::Parse(json, source_.worker_tokens);
  if (!policy.ok()) {
    // Protobuf pads its messages with spaces, so that nobody relies on their text.
    std::string problem(policy.status().message());
    absl::RemoveExtraAsciiWhitespace(&problem);
    return absl::InvalidArgumentError(absl::StrCat(source_.file.string(), ": ", problem));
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
