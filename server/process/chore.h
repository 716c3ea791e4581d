// Work that the server repeats in the background.
#pragma once

#include <functional>
#include <string>
#include <thread>

#include "absl/status/status.h"
#include "absl/synchronization/notification.h"
#include "absl/time/time.h"

namespace tabgen {

// Runs `work` on a thread of its own, at once and then after every `interval`, until destroyed.
// An error is logged once, however often it recurs.
class Chore {
 public:
  Chore(std::string name, absl::Duration interval, std::function<absl::Status()> work);
  ~Chore() { stop_.Notify(); }

 private:
  absl::Notification stop_;
  std::jthread thread_;
};

}  // namespace tabgen
