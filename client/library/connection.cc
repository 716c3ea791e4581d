#include "client/library/connection.h"

#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace tabgen {
namespace {

using Clock = std::chrono::steady_clock;

// How long the server asks a caller to wait before it repeats a call.
std::optional<std::chrono::milliseconds> Pushback(const grpc::ClientContext& context) {
  const auto& trailers = context.GetServerTrailingMetadata();
  const auto found = trailers.find("grpc-retry-pushback-ms");
  if (found == trailers.end()) return std::nullopt;
  uint32_t milliseconds = 0;
  if (!absl::SimpleAtoi({found->second.data(), found->second.size()}, &milliseconds)) {
    return std::nullopt;
  }
  return std::chrono::milliseconds(milliseconds);
}

}  // namespace

Client::Client(ClientOptions options)
    : connection_(std::make_unique<Connection>(std::move(options))) {}

Client::~Client() = default;

Client::Connection::Connection(ClientOptions options)
    : options_(std::move(options)), channel_(OpenChannel(options_.channel)) {}

absl::Status Client::Connection::OutlastOutage(absl::FunctionRef<absl::Status()> attempt) {
  RETURN_IF_ERROR(channel_.status());
  Clock::time_point last_contact = Clock::now();
  bool announced = false;
  std::string cause = "it does not reply";
  do {
    const bool is_connected =
        channel()->WaitForConnected(std::chrono::system_clock::now() + kRetryPause);
    has_connected_ |= is_connected;
    // On a channel that has failed to connect, a call fails at once and says why.
    if (is_connected ||
        (!has_connected_ && channel()->GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE)) {
      const Clock::time_point start = Clock::now();
      absl::Status status = attempt();
      if (!IsOutage(status)) return status;
      cause = status.message();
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
  return absl::UnavailableError(absl::StrCat(
      "no server answers at ", options_.channel.address,
      "; start tabgen-server, or check the address and the TLS options (", cause, ")"));
}

absl::Status Client::Connection::Persist(Attempt attempt,
                                         std::optional<std::chrono::seconds> timeout) {
  // Counts from the first refusal, before which a stream may have run for hours.
  for (std::optional<Clock::time_point> deadline;;) {
    std::optional<std::chrono::milliseconds> pushback;
    absl::Status status = OutlastOutage([&] {
      CallContext context(options_.stop);
      if (timeout) context.set_deadline(std::chrono::system_clock::now() + *timeout);
      absl::Status result = FromGrpc(attempt(context));
      pushback = Pushback(context);
      return result;
    });
    if (!absl::IsResourceExhausted(status) || !pushback) return status;
    if (!deadline) {
      deadline = Clock::now() + options_.outage_patience;
      options_.on_busy();
    }
    if (Clock::now() + *pushback > *deadline) return status;
    if (!Pause(options_.stop, *pushback)) return absl::CancelledError("interrupted");
  }
}

}  // namespace tabgen
