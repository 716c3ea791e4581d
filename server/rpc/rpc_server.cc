#include "server/rpc/rpc_server.h"

#include <chrono>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "google/protobuf/descriptor.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/impl/service_type.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "grpcpp/support/server_interceptor.h"
#include "rpc/health.pb.h"

#include "server/metrics/metrics.h"
#include "server/rpc/services.h"

namespace tabgen {
namespace {

namespace intercept = grpc::experimental;

constexpr int kMaxRequestBytes = 64 << 20;
constexpr auto kShutdownGrace = std::chrono::seconds(2);

// Callers choose the path, so only that of a known method may become a label.
std::string MethodLabel(const char* path) {
  const std::string name =
      absl::StrReplaceAll(absl::StripPrefix(path == nullptr ? "" : path, "/"), {{"/", "."}});
  const auto* method = google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(name);
  return method == nullptr ? "other" : std::string(method->name());
}

class RpcCounter final : public intercept::Interceptor {
 public:
  explicit RpcCounter(std::string method) : method_(std::move(method)) {}

  void Intercept(intercept::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(intercept::InterceptionHookPoints::PRE_SEND_STATUS)) {
      const auto code = static_cast<absl::StatusCode>(batch->GetSendStatus().error_code());
      CountRpc(method_, absl::StatusCodeToString(code), absl::Now() - start_);
    }
    batch->Proceed();
  }

 private:
  std::string method_;
  absl::Time start_ = absl::Now();
};

class RpcCounterFactory final : public intercept::ServerInterceptorFactoryInterface {
 public:
  intercept::Interceptor* CreateServerInterceptor(intercept::ServerRpcInfo* info) override {
    return new RpcCounter(MethodLabel(info->method()));
  }
};

void Configure(grpc::ServerBuilder& builder) {
  // With SO_REUSEPORT, a second server on the port would silently get some of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  // Streams are silent for as long as a job trains, so both ends find a dead peer by pinging.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1'000);
  std::vector<std::unique_ptr<intercept::ServerInterceptorFactoryInterface>> interceptors;
  interceptors.push_back(std::make_unique<RpcCounterFactory>());
  builder.experimental().SetInterceptorCreators(std::move(interceptors));
}

}  // namespace

RpcServer::RpcServer(sql::Changes& changes) : changes_(changes) {}

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const std::string& address,
                                                            Storage& storage,
                                                            absl::Duration lease_duration) {
  auto server = absl::WrapUnique(new RpcServer(storage.database->changes()));
  server->services_.push_back(NewDatasetService(storage));
  server->services_.push_back(NewJobService(storage));
  server->services_.push_back(NewModelService(storage));
  server->services_.push_back(NewReportService(storage));
  server->services_.push_back(NewWorkerService(storage, lease_duration));

  grpc::EnableDefaultHealthCheckService(true);
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  Configure(builder);
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &server->port_);
  for (const auto& service : server->services_) builder.RegisterService(service.get());
  server->server_ = builder.BuildAndStart();
  if (server->server_ == nullptr) {
    return absl::UnavailableError(absl::StrCat(
        "cannot listen on ", address,
        ": the port is taken or the host is not this machine; choose another with --listen"));
  }
  return server;
}

RpcServer::~RpcServer() {
  if (server_ == nullptr) return;
  changes_.Close();
  server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
}

void RpcServer::StartDraining() { server_->GetHealthCheckService()->Shutdown(); }

}  // namespace tabgen
