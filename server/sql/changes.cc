#include "server/sql/changes.h"

#include <algorithm>

namespace tabgen::sql {

constexpr absl::Duration kPollInterval = absl::Seconds(1);

Changes::Subscription::Subscription(Changes& changes, const std::string& topic)
    : changes_(changes) {
  const absl::MutexLock lock(changes_.mutex_);
  entry_ = changes_.subscriptions_.emplace(topic, this);
}

Changes::Subscription::~Subscription() {
  const absl::MutexLock lock(changes_.mutex_);
  changes_.subscriptions_.erase(entry_);
}

absl::Status Changes::Subscription::Wait(absl::Duration limit) {
  const absl::MutexLock lock(changes_.mutex_);
  if (!notified_ && !changes_.closed_) {
    wake_.WaitWithTimeout(&changes_.mutex_, std::min(limit, kPollInterval));
  }
  notified_ = false;
  return changes_.closed_ ? absl::UnavailableError("the server is shutting down")
                          : absl::OkStatus();
}

void Changes::Notify(const std::string& topic) {
  const absl::MutexLock lock(mutex_);
  for (auto [entry, end] = subscriptions_.equal_range(topic); entry != end; ++entry) {
    entry->second->notified_ = true;
    entry->second->wake_.Signal();
  }
}

void Changes::Close() {
  const absl::MutexLock lock(mutex_);
  closed_ = true;
  for (const auto& [topic, subscription] : subscriptions_) subscription->wake_.Signal();
}

}  // namespace tabgen::sql
