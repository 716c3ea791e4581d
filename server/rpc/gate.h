// What every call passes through: it learns who is calling, runs the handler's body, and turns the
// result, or an exception, into the call's status.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/status.h"

#include "server/access/live_policy.h"

namespace tabgen {

// Thread-safe.
class Gate {
 public:
  explicit Gate(const LivePolicy& policy) : policy_(policy) {}

  grpc::Status ForTenant(grpc::ServerContext* context,
                         absl::FunctionRef<absl::Status(const Tenant&)> body);

  grpc::Status ForWorker(grpc::ServerContext* context,
                         absl::FunctionRef<absl::Status(const Policy&)> body);

 private:
  // Returns the tenant's new count.
  int64_t AddOpenCalls(const std::string& tenant, int change);

  const LivePolicy& policy_;
  absl::Mutex mutex_;
  std::map<std::string, int64_t> open_calls_ ABSL_GUARDED_BY(mutex_);
};

inline absl::Status CallerGone() { return absl::CancelledError("the caller has gone"); }

// A message that cannot be parsed is left half filled, and must not be taken for a header.
template <typename Request, template <typename> typename Reader>
absl::StatusOr<Request> ReadFirst(Reader<Request>& reader) {
  if (Request request; reader.Read(&request)) return request;
  return absl::InvalidArgumentError(
      "the stream's first message is missing or malformed; send one, with all of its text in "
      "UTF-8");
}

// Sends pieces of bytes as the `data` of a stream's messages.
template <typename Response, template <typename> typename Writer>
auto SendTo(Writer<Response>& writer) {
  return [&writer](std::string_view piece) {
    Response response;
    response.set_data(piece);
    return writer.Write(response) ? absl::OkStatus() : CallerGone();
  };
}

}  // namespace tabgen
