// The whole of tabgen-server, put together.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "server/address.h"
#include "server/catalog/storage.h"
#include "server/metrics/metrics_endpoint.h"
#include "server/process/chore.h"
#include "server/process/data_folder.h"
#include "server/process/supervisor.h"
#include "server/rpc/rpc_server.h"

namespace tabgen {

struct ServerOptions {
  std::filesystem::path data_dir = "tabgen-data";
  // Both are inside `data_dir` if empty.
  std::string database_url;
  std::string store_url;
  Address listen = {.host = "127.0.0.1", .port = 50051};
  Address metrics_listen = {.host = "127.0.0.1", .port = 9464};
  // Whether any free port will do for the metrics if theirs is taken.
  bool metrics_port_may_move = true;
  // Worker processes to start, and their program.
  int workers = 1;
  std::filesystem::path worker_program;
  // How long a worker keeps a task without a heartbeat.
  absl::Duration lease = absl::Seconds(10);
};

class Server {
 public:
  // The server takes calls by the time this returns.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);

  // Stops the workers first, which can still checkpoint and hand back, and then ends all calls.
  ~Server();

  // With the ports that were really taken.
  const Address& address() const { return address_; }
  const Address& metrics_address() const { return metrics_address_; }

 private:
  explicit Server(std::unique_ptr<DataFolder> folder, Storage storage);

  absl::Status ServeMetrics(const ServerOptions& options);
  void StartWorkers(const ServerOptions& options);
  void StartChores(absl::Duration lease);
  std::string WorkerIdPrefix() const { return folder_->id() + "-"; }

  std::unique_ptr<DataFolder> folder_;
  Storage storage_;
  Address address_;
  Address metrics_address_;
  std::unique_ptr<MetricsEndpoint> metrics_;
  std::unique_ptr<RpcServer> rpc_;
  std::optional<Supervisor> supervisor_;
  std::optional<Chore> reaping_;
  std::optional<Chore> collecting_;
};

}  // namespace tabgen
