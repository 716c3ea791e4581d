// What all RPC handlers share.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/status.h"

namespace tabgen {

// Runs a handler's body, and turns its result, or an exception, into the call's status.
grpc::Status Handle(absl::FunctionRef<absl::Status()> body);

// Whose resources a call sees. Callers are not authenticated, so all share one tenant.
inline std::string TenantOf(const grpc::ServerContext& /*context*/) { return "default"; }

inline absl::Status CallerGone() { return absl::CancelledError("the caller has gone"); }

}  // namespace tabgen
