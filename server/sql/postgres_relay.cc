#include "server/sql/postgres_relay.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"

#include "core/status_macros.h"
#include "server/sql/postgres_connection.h"

namespace tabgen::sql {

PostgresRelay::PostgresRelay(std::string url, Changes& changes)
    : url_(std::move(url)),
      changes_(changes),
      bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      thread_([this](const std::stop_token& stop) {
        while (!Exchange(stop).ok() && !stop.stop_requested()) {
          absl::SleepFor(absl::Milliseconds(200));
        }
      }) {}

PostgresRelay::~PostgresRelay() {
  thread_.request_stop();
  eventfd_write(bell_, 1);
  thread_.join();
  close(bell_);
}

void PostgresRelay::Send(const std::string& topic) {
  const absl::MutexLock lock(mutex_);
  if (unsent_.empty()) eventfd_write(bell_, 1);
  unsent_.insert(topic);
}

absl::Status PostgresRelay::Exchange(const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const auto connection, PostgresConnection::Open(url_));
  RETURN_IF_ERROR(connection->RunScript("SET synchronous_commit = off; LISTEN tabgen").status());
  while (!stop.stop_requested()) {
    std::set<std::string> batch;
    {
      const absl::MutexLock lock(mutex_);
      batch.swap(unsent_);
    }
    if (!batch.empty()) {
      RETURN_IF_ERROR(connection
                          ->Query("SELECT pg_notify('tabgen', string_to_table($1, ' '))",
                                  {absl::StrJoin(batch, " ")})
                          .status());
    }
    ASSIGN_OR_RETURN(const auto topics, connection->TakeNotifications());
    for (const std::string& topic : topics) changes_.Notify(topic);
    std::array waits = {pollfd{.fd = connection->socket(), .events = POLLIN},
                        pollfd{.fd = bell_, .events = POLLIN}};
    poll(waits.data(), waits.size(), /*timeout=*/-1);
    eventfd_t rings = 0;
    eventfd_read(bell_, &rings);
  }
  return absl::OkStatus();
}

}  // namespace tabgen::sql
