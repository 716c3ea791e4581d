#include "server/server.h"

#include <unistd.h>

#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "spdlog/spdlog.h"

#include "core/status_macros.h"
#include "server/catalog/objects.h"
#include "server/catalog/upload.h"
#include "server/queue/reaper.h"

namespace tabgen {
namespace {

constexpr absl::Duration kCollectionInterval = absl::Seconds(1);

std::string OrDefault(const std::string& url, const std::filesystem::path& path) {
  return url.empty() ? path.string() : url;
}

void LogIfFailed(const absl::Status& status) {
  // The leases then expire in their own time.
  if (!status.ok()) spdlog::error("cannot end a worker's leases: {}", status.message());
}

}  // namespace

Server::Server(std::unique_ptr<DataFolder> folder, Storage storage)
    : folder_(std::move(folder)), storage_(std::move(storage)) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  if (options.workers > 0 && access(options.worker_program.c_str(), X_OK) != 0) {
    return absl::NotFoundError(
        absl::StrCat("cannot run ", options.worker_program.string(),
                     "; install it beside tabgen-server, or pass --workers 0 and start your own"));
  }
  ASSIGN_OR_RETURN(auto folder, DataFolder::Lock(options.data_dir));
  ASSIGN_OR_RETURN(Storage storage,
                   OpenStorage(OrDefault(options.database_url, options.data_dir / "tabgen.db"),
                               OrDefault(options.store_url, options.data_dir / "objects")));
  auto server = absl::WrapUnique(new Server(std::move(folder), std::move(storage)));
  // The workers of this folder's last server died with it, through no fault of their tasks.
  RETURN_IF_ERROR(ReleaseWorkers(*server->storage_.database, server->WorkerIdPrefix()));

  ASSIGN_OR_RETURN(server->rpc_,
                   RpcServer::Start(options.listen.ToString(), server->storage_, options.lease));
  server->address_ = {.host = options.listen.host, .port = server->rpc_->port()};
  RETURN_IF_ERROR(server->ServeMetrics(options));
  server->StartWorkers(options);
  server->StartChores(options.lease);
  return server;
}

Server::~Server() {
  if (!supervisor_.has_value()) return;
  rpc_->StartDraining();
  reaping_.reset();
  supervisor_.reset();
  LogIfFailed(ReleaseWorkers(*storage_.database, WorkerIdPrefix()));
}

absl::Status Server::ServeMetrics(const ServerOptions& options) {
  metrics_address_ = options.metrics_listen;
  auto metrics = MetricsEndpoint::Start(metrics_address_.ToString(), *storage_.database);
  if (!metrics.ok() && options.metrics_port_may_move) {
    spdlog::warn("port {} is taken, so the metrics move to a free one", metrics_address_.port);
    metrics_address_.port = 0;
    metrics = MetricsEndpoint::Start(metrics_address_.ToString(), *storage_.database);
  }
  ASSIGN_OR_RETURN(metrics_, std::move(metrics));
  metrics_address_.port = metrics_->port();
  return absl::OkStatus();
}

void Server::StartWorkers(const ServerOptions& options) {
  supervisor_.emplace(SupervisorOptions{
      .command = {options.worker_program, "--server", address_.ForLocalCallers().ToString(),
                  "--share", absl::StrCat(options.workers)},
      .workers = options.workers,
      .id_prefix = WorkerIdPrefix(),
      .on_death = [this](const std::string& id, const std::string& how) {
        LogIfFailed(ReapWorker(*storage_.database, id, how));
      }});
}

void Server::StartChores(absl::Duration lease) {
  auto reaper = std::make_shared<Reaper>(*storage_.database, lease);
  reaping_.emplace("ending leases", reaper->interval(), [this, reaper]() -> absl::Status {
    ASSIGN_OR_RETURN(const auto stalled, reaper->Sweep());
    // A worker that hangs would never claim that kind of task again.
    for (const std::string& worker : stalled) supervisor_->Kill(worker);
    return absl::OkStatus();
  });
  collecting_.emplace("deleting files", kCollectionInterval, [this] {
    RETURN_IF_ERROR(ForgetAbandonedUploads(*storage_.database));
    return CollectGarbage(storage_);
  });
}

}  // namespace tabgen
