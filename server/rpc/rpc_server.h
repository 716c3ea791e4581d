// Serves the API and the worker protocol, with health and reflection.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "server/catalog/storage.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace tabgen {

class RpcServer {
 public:
  // `address` is HOST:PORT. `storage` must outlive the server.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const std::string& address,
                                                          Storage& storage,
                                                          absl::Duration lease_duration);

  // Ends the calls that are waiting with UNAVAILABLE, and gives the others a moment to finish.
  ~RpcServer();

  int port() const { return port_; }

  // Tells health checks to send callers elsewhere. Calls are still served.
  void StartDraining();

 private:
  explicit RpcServer(sql::Changes& changes);

  sql::Changes& changes_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
};

}  // namespace tabgen
