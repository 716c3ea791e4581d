// How clients and workers reach the server. All inline, so that tabgen_core needs no gRPC.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/random/random.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/client_context.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/support/client_interceptor.h"

#include "core/channel_options.h"
#include "core/channel_tls.h"
#include "core/status_macros.h"

namespace tabgen {

// Adds a bearer token to every call. gRPC's own call credentials refuse a channel without TLS.
class TokenSender final : public grpc::experimental::ClientInterceptorFactoryInterface {
 public:
  explicit TokenSender(std::string_view token) : header_(absl::StrCat("Bearer ", token)) {}

  grpc::experimental::Interceptor* CreateClientInterceptor(
      grpc::experimental::ClientRpcInfo* /*info*/) override {
    return new ForCall(header_);
  }

 private:
  struct ForCall final : grpc::experimental::Interceptor {
    explicit ForCall(std::string value) : header(std::move(value)) {}

    void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
      if (batch->QueryInterceptionHookPoint(
              grpc::experimental::InterceptionHookPoints::PRE_SEND_INITIAL_METADATA)) {
        batch->GetSendInitialMetadata()->emplace("authorization", header);
      }
      batch->Proceed();
    }

    std::string header;
  };

  std::string header_;
};

inline bool IsThisMachine(std::string_view address) {
  const std::string_view host = address.substr(0, address.rfind(':'));
  return IsLoopbackHost(host) || host == "0.0.0.0" || host == "[::]";
}

inline absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> CredentialsFor(
    const ChannelOptions& options) {
  if (options.tls || !options.tls_files.empty()) {
    grpc::experimental::TlsChannelCredentialsOptions tls;
    RETURN_IF_ERROR(UseTlsFiles(options.tls_files, tls));
    return grpc::experimental::TlsCredentials(tls);
  }
  if (!options.token.empty() && !options.insecure && !IsThisMachine(options.address)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the token would travel to ", options.address,
                     " in the clear; pass --tls, or --insecure if the network is trusted"));
  }
  return grpc::InsecureChannelCredentials();
}

// Connects on first use, and is back within half a second of a server's restart.
inline absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const ChannelOptions& options) {
  if (!std::ranges::all_of(options.token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("a token must be printable ASCII, with no spaces");
  }
  ASSIGN_OR_RETURN(const auto credentials, CredentialsFor(options));
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 400);
  // Ends streams to a host that has vanished.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  // Looking for a service config in DNS takes seconds with some resolvers.
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetMaxReceiveMessageSize(-1);
  // A proxy has a loopback of its own.
  if (IsThisMachine(options.address)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  std::vector<std::unique_ptr<grpc::experimental::ClientInterceptorFactoryInterface>> senders;
  if (!options.token.empty()) senders.push_back(std::make_unique<TokenSender>(options.token));
  return grpc::experimental::CreateCustomChannelWithInterceptors(options.address, credentials,
                                                                 arguments, std::move(senders));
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
