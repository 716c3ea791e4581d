#include "server/server.h"

#include <unistd.h>

#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "grpcpp/impl/service_type.h"
#include "spdlog/spdlog.h"

#include "core/metrics_endpoint.h"
#include "core/status_macros.h"
#include "server/catalog/objects.h"
#include "server/catalog/upload.h"
#include "server/metrics/metrics.h"
#include "server/queue/jobs.h"
#include "server/queue/reaper.h"
#include "server/rpc/services.h"

namespace tabgen {
namespace {

constexpr absl::Duration kCollectionInterval = absl::Seconds(1);
constexpr absl::Duration kReloadInterval = absl::Seconds(2);
constexpr size_t kMinTokenLength = 16;

bool NeedsProtection(const ServerOptions& options) {
  return !IsLoopbackHost(options.listen.host) && !options.insecure;
}

absl::Status CheckOptions(const ServerOptions& options) {
  if (NeedsProtection(options) && options.tls.certificate.empty()) {
    return absl::FailedPreconditionError(
        "listening beyond loopback needs TLS and authentication; pass --tls-cert, --tls-key and "
        "--access, or --insecure if the network is trusted");
  }
  if (!options.worker_token.empty() && options.worker_token.size() < kMinTokenLength) {
    return absl::InvalidArgumentError(absl::StrCat("TABGEN_WORKER_TOKEN needs at least ",
                                                   kMinTokenLength,
                                                   " characters; try: openssl rand -hex 24"));
  }
  if (options.workers > 0 && access(options.worker_program.c_str(), X_OK) != 0) {
    return absl::NotFoundError(
        absl::StrCat("cannot run ", options.worker_program.string(),
                     "; install it beside tabgen-server, or pass --workers 0 and start your own"));
  }
  return absl::OkStatus();
}

PolicySource PolicySourceOf(const ServerOptions& options, const DataFolder& folder) {
  PolicySource source = {.file = options.access_file,
                         .worker_tokens = {folder.worker_token()},
                         .needs_authentication = NeedsProtection(options)};
  if (!options.worker_token.empty()) source.worker_tokens.push_back(options.worker_token);
  return source;
}

StorageOptions StorageOf(const ServerOptions& options) {
  StorageOptions storage = options.storage;
  if (storage.database.empty()) storage.database = options.data_dir / "tabgen.db";
  if (storage.store.empty()) storage.store = options.data_dir / "objects";
  return storage;
}

void LogIfFailed(const absl::Status& status) {
  // The leases then expire in their own time.
  if (!status.ok()) spdlog::error("cannot end a worker's leases: {}", status.message());
}

}  // namespace

Server::Server(ServerOptions options, std::unique_ptr<DataFolder> folder)
    : options_(std::move(options)),
      folder_(std::move(folder)),
      policy_(PolicySourceOf(options_, *folder_)),
      gate_(policy_) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  RETURN_IF_ERROR(CheckOptions(options));
  ASSIGN_OR_RETURN(auto folder, DataFolder::Lock(options.data_dir));
  auto server = absl::WrapUnique(new Server(options, std::move(folder)));
  RETURN_IF_ERROR(server->policy_.Load());
  ASSIGN_OR_RETURN(server->storage_, OpenStorage(StorageOf(options)));
  // The workers of this folder's last server died with it, through no fault of their tasks.
  RETURN_IF_ERROR(ReleaseWorkers(*server->storage_->database, server->WorkerIdPrefix()));

  RETURN_IF_ERROR(server->ServeMetrics());
  RETURN_IF_ERROR(server->Listen());
  RETURN_IF_ERROR(server->StartWorkers());
  server->StartChores();
  return server;
}

Server::~Server() {
  if (supervisor_.has_value()) {
    api_->StartDraining();
    if (health_ != nullptr) health_->StartDraining();
    absl::SleepFor(options_.drain);
    reaping_.reset();
    supervisor_.reset();
    LogIfFailed(ReleaseWorkers(*storage_->database, WorkerIdPrefix()));
  }
  // Ends the calls that are waiting, with UNAVAILABLE.
  if (storage_.has_value()) storage_->database->changes().Close();
}

absl::Status Server::Listen() {
  RpcServer::Services services;
  services.push_back(NewDatasetService(*storage_, gate_));
  services.push_back(NewJobService(*storage_, gate_));
  services.push_back(NewModelService(*storage_, gate_));
  services.push_back(NewReportService(*storage_, gate_));
  services.push_back(NewWorkerService(*storage_, gate_, Terms()));
  ASSIGN_OR_RETURN(
      api_, RpcServer::Start(options_.listen, "--listen", options_.tls, std::move(services)));
  if (options_.health_listen.has_value()) {
    ASSIGN_OR_RETURN(health_, RpcServer::Start(*options_.health_listen, "--health-listen", {}, {}));
  }
  return absl::OkStatus();
}

absl::Status Server::ServeMetrics() {
  DeclareMetrics();
  const auto measure = [this](prometheus::Registry& registry) {
    AddQueueMetrics(*storage_->database, registry);
  };
  metrics_address_ = options_.metrics_listen;
  auto metrics = MetricsEndpoint::Start(metrics_address_.ToString(), measure);
  if (!metrics.ok() && options_.metrics_port_may_move) {
    spdlog::warn("port {} is taken, so the metrics move to a free one", metrics_address_.port);
    metrics_address_.port = 0;
    metrics = MetricsEndpoint::Start(metrics_address_.ToString(), measure);
  }
  ASSIGN_OR_RETURN(metrics_, std::move(metrics));
  metrics_address_.port = metrics_->port();
  return absl::OkStatus();
}

absl::Status Server::StartWorkers() {
  SupervisorOptions workers = {.workers = options_.workers, .id_prefix = WorkerIdPrefix()};
  if (options_.workers > 0) {
    RpcServer::Services services;
    services.push_back(NewWorkerService(*storage_, gate_, Terms()));
    ASSIGN_OR_RETURN(
        local_, RpcServer::Start({.host = "127.0.0.1"}, "--workers 0", {}, std::move(services)));
    workers.command = {options_.worker_program, "--server=" + local_->address().ToString(),
                       "--token-file=" + folder_->worker_token_file().string(),
                       absl::StrCat("--share=", options_.workers),
                       "--log-format=" + options_.log_format};
  }
  workers.on_death = [this](const std::string& id, const std::string& how) {
    LogIfFailed(ReapWorker(*storage_->database, id, how));
  };
  supervisor_.emplace(std::move(workers));
  return absl::OkStatus();
}

void Server::StartChores() {
  auto reaper = std::make_shared<Reaper>(*storage_->database, Terms());
  reaping_.emplace("ending leases", reaper->interval(), [this, reaper]() -> absl::Status {
    ASSIGN_OR_RETURN(const auto stalled, reaper->Sweep());
    // A worker that hangs would never claim that kind of task again.
    for (const std::string& worker : stalled) supervisor_->Kill(worker);
    return absl::OkStatus();
  });
  collecting_.emplace("deleting files", kCollectionInterval, [this] {
    RETURN_IF_ERROR(ForgetAbandonedUploads(*storage_->database));
    RETURN_IF_ERROR(DeleteExpiredJobs(*storage_->database));
    return CollectGarbage(*storage_);
  });
  if (options_.access_file.empty()) return;
  reloading_.emplace("keeping the old access rules", kReloadInterval,
                     [this] { return policy_.Load(); });
}

}  // namespace tabgen
