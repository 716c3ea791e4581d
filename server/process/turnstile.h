// Limits how many threads do something at once.
#pragma once

#include <cstdint>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"

namespace tabgen {

// Lets threads in in the order of their arrival, so that none starves. Thread-safe.
class Turnstile {
 public:
  // Waits for a place, and holds it for as long as it lives.
  class Pass {
   public:
    explicit Pass(Turnstile& turnstile) : turnstile_(turnstile) { turnstile_.Enter(); }
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass() { turnstile_.Leave(); }

   private:
    Turnstile& turnstile_;
  };

  explicit Turnstile(int places) : admitted_(places) {}

 private:
  void Enter() {
    const absl::MutexLock lock(mutex_);
    const auto is_admitted = [this, ticket = arrived_++] { return ticket < admitted_; };
    mutex_.Await(absl::Condition(&is_admitted));
  }

  void Leave() {
    const absl::MutexLock lock(mutex_);
    ++admitted_;
  }

  absl::Mutex mutex_;
  int64_t arrived_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t admitted_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tabgen
