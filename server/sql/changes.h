// Wakes the threads of this process that wait for a change to the database.
#pragma once

#include <map>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"

namespace tabgen::sql {

// Thread-safe.
class Changes {
 public:
  // Subscribe first and read afterwards, so that no change falls between a read and a wait.
  class Subscription {
   public:
    Subscription(Changes& changes, const std::string& topic);
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription();

    // Returns once the topic has been notified since the last call, or after `limit`, or after a
    // second: a notification from another server can be lost. UNAVAILABLE after Close.
    absl::Status Wait(absl::Duration limit = absl::InfiniteDuration());

   private:
    friend class Changes;

    Changes& changes_;
    std::multimap<std::string, Subscription*>::iterator entry_;
    absl::CondVar wake_;
    bool notified_ = false;
  };

  void Notify(const std::string& topic);

  // Ends all waits, now and later, for a shutdown.
  void Close();

 private:
  absl::Mutex mutex_;
  std::multimap<std::string, Subscription*> subscriptions_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace tabgen::sql
