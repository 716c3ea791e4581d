// The part of Client that waits for the server and repeats calls.
#pragma once

#include <chrono>
#include <memory>
#include <stop_token>

#include "client/library/client.h"
#include "core/channel.h"
#include "core/status_macros.h"
#include "tabgen/v1/dataset_service.grpc.pb.h"
#include "tabgen/v1/job_service.grpc.pb.h"
#include "tabgen/v1/model_service.grpc.pb.h"
#include "tabgen/v1/report_service.grpc.pb.h"

namespace tabgen {

class Client::Connection {
 public:
  explicit Connection(ClientOptions options);

  // Repeats `attempt` until it ends in something other than an outage. It must pass `stop` to its
  // CallContext.
  absl::Status Persist(absl::FunctionRef<grpc::Status(const std::stop_token& stop)> attempt);

  // A unary call, named by its stub's method.
  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request) {
    Response response;
    RETURN_IF_ERROR(Persist([&](const std::stop_token& stop) {
      CallContext context(stop, kCallTimeout);
      return (Stub(channel_).*method)(&context, request, &response);
    }));
    return response;
  }

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  static constexpr std::chrono::seconds kCallTimeout{60};

 private:
  const ClientOptions options_;
  const std::shared_ptr<grpc::Channel> channel_;
  bool has_connected_ = false;
};

}  // namespace tabgen
