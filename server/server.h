// The whole of tabgen-server, put together.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "core/channel_options.h"
#include "server/access/live_policy.h"
#include "server/address.h"
#include "server/catalog/storage.h"
#include "server/process/chore.h"
#include "server/process/data_folder.h"
#include "server/process/supervisor.h"
#include "server/queue/leases.h"
#include "server/rpc/gate.h"
#include "server/rpc/rpc_server.h"

namespace tabgen {

class MetricsEndpoint;

struct ServerOptions {
  std::filesystem::path data_dir = "tabgen-data";
  // The database and the store are inside `data_dir` if they are empty.
  StorageOptions storage;
  Address listen = {.host = "127.0.0.1", .port = 50051};
  Address metrics_listen = {.host = "127.0.0.1", .port = 9464};
  // Whether any free port will do for the metrics if theirs is taken.
  bool metrics_port_may_move = true;
  // Answers health checks alone, without TLS.
  std::optional<Address> health_listen;
  TlsFiles tls;
  // Without one, every caller is the same tenant.
  std::filesystem::path access_file;
  // Accepted from workers besides the one in the data folder.
  std::string worker_token;
  // Allows listening beyond loopback without TLS or without authentication.
  bool insecure = false;
  // Worker processes to start, and their program and log format.
  int workers = 1;
  std::filesystem::path worker_program;
  std::string log_format = "text";
  // How long a worker keeps a task without a heartbeat.
  absl::Duration lease = absl::Seconds(10);
  // At a shutdown, how long to go on serving after the health check has begun to fail.
  absl::Duration drain;
};

class Server {
 public:
  // The server takes calls by the time this returns.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);

  // Stops the workers first, which can still checkpoint and hand back, and then ends all calls.
  ~Server();

  // With the ports that were really taken.
  const Address& address() const { return api_->address(); }
  const Address& metrics_address() const { return metrics_address_; }
  const Address& health_address() const { return (health_ ? health_ : api_)->address(); }

 private:
  Server(ServerOptions options, std::unique_ptr<DataFolder> folder);

  absl::Status Listen();
  absl::Status ServeMetrics();
  absl::Status StartWorkers();
  void StartChores();
  LeaseTerms Terms() const { return {.server = folder_->id(), .duration = options_.lease}; }
  std::string WorkerIdPrefix() const { return folder_->id() + "-"; }

  const ServerOptions options_;
  std::unique_ptr<DataFolder> folder_;
  LivePolicy policy_;
  Gate gate_;
  std::optional<Storage> storage_;
  Address metrics_address_;
  std::unique_ptr<MetricsEndpoint> metrics_;
  std::unique_ptr<RpcServer> health_;
  std::unique_ptr<RpcServer> api_;
  // For the server's own workers, which then need no certificates.
  std::unique_ptr<RpcServer> local_;
  std::optional<Supervisor> supervisor_;
  std::optional<Chore> reaping_;
  std::optional<Chore> collecting_;
  std::optional<Chore> reloading_;
};

}  // namespace tabgen
