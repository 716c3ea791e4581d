// Serves some services on one port, with health and reflection.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "core/channel_options.h"
#include "server/address.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace tabgen {

class RpcServer {
 public:
  using Services = std::vector<std::unique_ptr<grpc::Service>>;

  // Without `tls` it serves in the clear. With an authority there, every caller needs a
  // certificate. `flag` is the one that chose the address.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const Address& address,
                                                          std::string_view flag,
                                                          const TlsFiles& tls, Services services);

  // Gives open calls a moment to finish, and then cancels them.
  ~RpcServer();

  // With the port that was really taken.
  const Address& address() const { return address_; }

  // Tells health checks to send callers elsewhere, but for those of the service `liveness`. Calls
  // are still served.
  void StartDraining();

 private:
  RpcServer(Address address, Services services);

  Address address_;
  Services services_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace tabgen
