#include "server/rpc/gate.h"

#include <exception>
#include <string_view>
#include <typeinfo>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/security/auth_context.h"
#include "spdlog/spdlog.h"
#include "utf8_validity.h"

#include "core/status_macros.h"
#include "server/errors.h"

namespace tabgen {
namespace {

// A status travels in a trailer, and clients drop a call whose trailers exceed 8 KiB. Escaping can
// triple a message.
constexpr size_t kMaxMessageBytes = 2000;

Credentials CredentialsOf(const grpc::ServerContext& context) {
  constexpr std::string_view kScheme = "Bearer ";
  Credentials credentials;
  const auto& headers = context.client_metadata();
  if (const auto found = headers.find("authorization"); found != headers.end()) {
    const std::string_view header(found->second.data(), found->second.size());
    credentials.token =
        absl::StartsWithIgnoreCase(header, kScheme) ? header.substr(kScheme.size()) : header;
  } else if (const auto peer = context.auth_context(); peer != nullptr) {
    for (const grpc::string_ref& name : peer->GetPeerIdentity()) {
      credentials.certificate_names.emplace_back(name.data(), name.size());
    }
  }
  return credentials;
}

grpc::Status Answer(grpc::ServerContext& context, absl::FunctionRef<absl::Status()> body) {
  absl::Status status;
  try {
    status = body();
  } catch (const std::exception& error) {
    // Its message may quote a cell, so only the caller gets it.
    spdlog::error("an RPC threw {}", typeid(error).name());
    status = absl::InternalError(absl::StrCat("the server failed: ", error.what()));
  }
  if (SaysRetryLater(status)) {
    context.AddTrailingMetadata("grpc-retry-pushback-ms",
                                absl::StrCat(absl::ToInt64Milliseconds(kRetryLaterDelay)));
  }
  const std::string_view message = status.message().substr(0, kMaxMessageBytes);
  // Abseil's codes are gRPC's.
  return grpc::Status(static_cast<grpc::StatusCode>(status.code()),
                      std::string(message.substr(0, utf8_range::SpanStructurallyValid(message))),
                      EncodeDetails(status));
}

}  // namespace

grpc::Status Gate::ForTenant(grpc::ServerContext* context,
                             absl::FunctionRef<absl::Status(const Tenant&)> body) {
  return Answer(*context, [&]() -> absl::Status {
    const std::shared_ptr<const Policy> policy = policy_.Get();
    ASSIGN_OR_RETURN(const Tenant* tenant, policy->IdentifyTenant(CredentialsOf(*context)));
    const absl::Cleanup close = [&] { AddOpenCalls(tenant->name, -1); };
    if (AddOpenCalls(tenant->name, 1) > tenant->quota.open_calls) {
      return RetryLater(OverQuota(tenant->name, "open_calls", tenant->quota.open_calls,
                                  "call again when some streams have ended"));
    }
    return body(*tenant);
  });
}

grpc::Status Gate::ForWorker(grpc::ServerContext* context,
                             absl::FunctionRef<absl::Status(const Policy&)> body) {
  return Answer(*context, [&] {
    const std::shared_ptr<const Policy> policy = policy_.Get();
    RETURN_IF_ERROR(policy->IdentifyWorker(CredentialsOf(*context)));
    return body(*policy);
  });
}

int64_t Gate::AddOpenCalls(const std::string& tenant, int change) {
  const absl::MutexLock lock(mutex_);
  return open_calls_[tenant] += change;
}

}  // namespace tabgen
