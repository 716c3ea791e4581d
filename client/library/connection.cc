#include "client/library/connection.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace tabgen {

Client::Connection::Connection(ClientOptions options)
    : options_(std::move(options)), channel_(OpenChannel(options_.server)) {}

absl::Status Client::Connection::Persist(
    absl::FunctionRef<grpc::Status(const std::stop_token&)> attempt) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_contact = Clock::now();
  bool announced = false;
  do {
    if (channel_->WaitForConnected(std::chrono::system_clock::now() + kRetryPause)) {
      has_connected_ = true;
      const Clock::time_point start = Clock::now();
      absl::Status status = FromGrpc(attempt(options_.stop));
      if (!IsOutage(status)) return status;
      // A stream that ran for a while had a server, so this outage is a new one.
      if (Clock::now() - start > std::chrono::seconds(1) && !absl::IsDeadlineExceeded(status)) {
        last_contact = Clock::now();
        announced = false;
      }
      Pause(options_.stop, kRetryPause);
    }
    if (options_.stop.stop_requested()) return absl::CancelledError("interrupted");
    if (has_connected_ && !std::exchange(announced, true)) options_.on_outage();
  } while (Clock::now() - last_contact <
           (has_connected_ ? options_.outage_patience : options_.first_patience));
  return absl::UnavailableError(absl::StrCat("no server answers at ", options_.server,
                                             "; start tabgen-server, or check the address"));
}

}  // namespace tabgen
