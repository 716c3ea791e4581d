#include "server/process/chore.h"

#include <utility>

#include "spdlog/spdlog.h"

namespace tabgen {

Chore::Chore(std::string name, absl::Duration interval, std::function<absl::Status()> work)
    : thread_([this, name = std::move(name), interval, work = std::move(work)] {
        absl::Status last;
        do {
          const absl::Status status = work();
          if (!status.ok() && status != last) spdlog::error("{}: {}", name, status.message());
          last = status;
        } while (!stop_.WaitForNotificationWithTimeout(interval));
      }) {}

}  // namespace tabgen
