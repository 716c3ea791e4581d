// The policy in force, which follows changes to its file.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"

#include "server/access/policy.h"

namespace tabgen {

struct PolicySource {
  // Policy::kSingleUser applies if this is empty.
  std::filesystem::path file;
  std::vector<std::string> worker_tokens;
  // Refuses a policy that serves callers who have no credential.
  bool needs_authentication = false;
};

// Admits nobody until it is first loaded. Thread-safe.
class LivePolicy {
 public:
  explicit LivePolicy(PolicySource source) : source_(std::move(source)) {}

  // Reads the file. After an error, the policy stays as it was.
  absl::Status Load();

  std::shared_ptr<const Policy> Get() const;

 private:
  const PolicySource source_;
  mutable absl::Mutex mutex_;
  std::shared_ptr<const Policy> policy_ ABSL_GUARDED_BY(mutex_) = std::make_shared<Policy>();
};

}  // namespace tabgen
