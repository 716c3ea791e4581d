// The part of Client that waits for the server and repeats calls.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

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

  using Attempt = absl::FunctionRef<grpc::Status(grpc::ClientContext&)>;

  // Repeats `attempt` through an outage, and while the server asks for it to be repeated later.
  absl::Status Persist(Attempt attempt, std::optional<std::chrono::seconds> timeout = {});

  // A unary call, named by its stub's method.
  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request,
                                std::chrono::seconds timeout = kCallTimeout) {
    Response response;
    const auto attempt = [&](grpc::ClientContext& context) {
      return (Stub(channel()).*method)(&context, request, &response);
    };
    RETURN_IF_ERROR(Persist(attempt, timeout));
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
    RETURN_IF_ERROR(Persist([&](grpc::ClientContext& context) {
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
  absl::Status OutlastOutage(absl::FunctionRef<absl::Status()> attempt);

  const ClientOptions options_;
  const absl::StatusOr<std::shared_ptr<grpc::Channel>> channel_;
  bool has_connected_ = false;
};

}  // namespace tabgen
