// The part of Client that waits for the server and repeats calls.
#pragma once

#include <chrono>
#include <memory>
#include <stop_token>

#include "grpcpp/channel.h"
#include "grpcpp/support/sync_stream.h"

#include "client/library/client.h"
#include "core/channel.h"
#include "core/status_macros.h"

namespace tabgen {

class Client::Connection {
 public:
  static constexpr std::chrono::seconds kCallTimeout{60};

  explicit Connection(ClientOptions options);

  // Repeats `attempt` until it ends in something other than an outage. It must pass `stop` to its
  // CallContext.
  absl::Status Persist(absl::FunctionRef<grpc::Status(const std::stop_token& stop)> attempt);

  // A unary call, named by its stub's method. It is also repeated when the server asks for that.
  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request,
                                std::chrono::seconds timeout = kCallTimeout) {
    Response response;
    RETURN_IF_ERROR(PersistWhileBusy(timeout, [&](grpc::ClientContext& context) {
      return (Stub(channel()).*method)(&context, request, &response);
    }));
    return response;
  }

  // A call that streams responses to `on_response`. After an outage it calls `on_break`, and starts
  // again with `request` as it is by then. An error from either function ends it, and is returned.
  template <typename Stub, typename Request, typename Response>
  absl::Status Stream(std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(
                          grpc::ClientContext*, const Request&),
                      const Request& request, auto on_response,
                      absl::FunctionRef<absl::Status()> on_break) {
    absl::Status own_error;
    RETURN_IF_ERROR(Persist([&](const std::stop_token& stop) {
      CallContext context(stop);
      const auto reader = (Stub(channel()).*method)(&context, request);
      for (Response response; own_error.ok() && reader->Read(&response);) {
        own_error = on_response(response);
      }
      if (!own_error.ok()) context.TryCancel();
      const grpc::Status status = reader->Finish();
      if (own_error.ok() && IsOutage(FromGrpc(status))) own_error = on_break();
      return own_error.ok() ? status : grpc::Status::OK;
    }));
    return own_error;
  }

  // Only for use inside an attempt.
  const std::shared_ptr<grpc::Channel>& channel() const { return *channel_; }

 private:
  absl::Status PersistWhileBusy(std::chrono::seconds timeout,
                                absl::FunctionRef<grpc::Status(grpc::ClientContext&)> attempt);

  const ClientOptions options_;
  const absl::StatusOr<std::shared_ptr<grpc::Channel>> channel_;
  bool has_connected_ = false;
};

}  // namespace tabgen
