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

#include "core/channel_tls.h"
#include "core/status_macros.h"
#include "server/metrics/metrics.h"

namespace tabgen {
namespace {

namespace intercept = grpc::experimental;

constexpr int kMaxRequestBytes = 64 << 20;
constexpr int kUploadWindowBytes = 4 << 20;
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
  // gRPC would widen the window of a fast upload until hundreds of megabytes wait for the store.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kUploadWindowBytes);
  // Streams are silent for as long as a job trains, so both ends find a dead peer by pinging.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1'000);
  std::vector<std::unique_ptr<intercept::ServerInterceptorFactoryInterface>> interceptors;
  interceptors.push_back(std::make_unique<RpcCounterFactory>());
  builder.experimental().SetInterceptorCreators(std::move(interceptors));
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> CredentialsFor(const TlsFiles& tls) {
  if (tls.empty()) return grpc::InsecureServerCredentials();
  if (tls.certificate.empty()) return absl::InvalidArgumentError("TLS needs --tls-cert");
  grpc::experimental::TlsServerCredentialsOptions options(nullptr);
  RETURN_IF_ERROR(UseTlsFiles(tls, options));
  if (!tls.authority.empty()) {
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return grpc::experimental::TlsServerCredentials(options);
}

}  // namespace

RpcServer::RpcServer(Address address, Services services)
    : address_(std::move(address)), services_(std::move(services)) {}

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const Address& address,
                                                            std::string_view flag,
                                                            const TlsFiles& tls,
                                                            Services services) {
  ASSIGN_OR_RETURN(const auto credentials, CredentialsFor(tls));
  auto server = absl::WrapUnique(new RpcServer(address, std::move(services)));
  grpc::EnableDefaultHealthCheckService(true);
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  Configure(builder);
  builder.AddListeningPort(address.ToString(), credentials, &server->address_.port);
  for (const auto& service : server->services_) builder.RegisterService(service.get());
  server->server_ = builder.BuildAndStart();
  if (server->server_ == nullptr) {
    return absl::UnavailableError(absl::StrCat(
        "cannot listen on ", address.ToString(),
        ": the port is taken or the host is not this machine; choose another with ", flag));
  }
  server->server_->GetHealthCheckService()->SetServingStatus("liveness", true);
  return server;
}

RpcServer::~RpcServer() {
  if (server_ != nullptr) server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
}

void RpcServer::StartDraining() { server_->GetHealthCheckService()->SetServingStatus("", false); }

}  // namespace tabgen
