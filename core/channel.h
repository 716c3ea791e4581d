// How clients and workers reach the server. All inline, so that tabgen_core needs no gRPC.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>

#include "absl/random/random.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/client_context.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"

namespace tabgen {

inline bool IsLoopback(std::string_view address) {
  return address.starts_with("127.") || address.starts_with("localhost:") ||
         address.starts_with("[::1]:") || address.starts_with("0.0.0.0:") ||
         address.starts_with("[::]:");
}

// Connects on first use, and is back within half a second of a server's restart.
inline std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 400);
  // Ends streams to a host that has vanished. Five minutes is what gRPC servers allow by default.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 5 * 60 * 1000);
  // Looking for a service config in DNS takes seconds with some resolvers.
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetMaxReceiveMessageSize(-1);
  // A proxy has a loopback of its own.
  if (IsLoopback(address)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

// A call's context, which cancels the call when a stop is requested.
class CallContext : public grpc::ClientContext {
 public:
  explicit CallContext(const std::stop_token& stop) : on_stop_(stop, Canceller{this}) {}

  CallContext(const std::stop_token& stop, std::chrono::milliseconds timeout) : CallContext(stop) {
    set_deadline(std::chrono::system_clock::now() + timeout);
  }

 private:
  struct Canceller {
    void operator()() const { context->TryCancel(); }
    grpc::ClientContext* context;
  };

  std::stop_callback<Canceller> on_stop_;
};

inline absl::Status FromGrpc(const grpc::Status& status) {
  return absl::Status(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
}

// Whether a call failed for want of a server. One that is shutting down cancels its calls.
inline bool IsOutage(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsCancelled(status);
}

inline constexpr std::chrono::milliseconds kRetryPause(100);

// Sleeps, but no longer than until a stop is requested. Returns false if one was.
inline bool Pause(const std::stop_token& stop, std::chrono::milliseconds duration) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

// A `request_id` that nobody else will choose.
inline std::string NewRequestId() {
  absl::BitGen random;
  return absl::StrCat(absl::Hex(random()), "-", absl::Hex(random()));
}

}  // namespace tabgen
