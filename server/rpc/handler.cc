#include "server/rpc/handler.h"

#include <exception>

#include "absl/strings/str_cat.h"
#include "spdlog/spdlog.h"

namespace tabgen {
namespace {

// A status travels in a trailer, and clients drop a call whose trailers exceed 8 KiB. Escaping can
// triple a message.
constexpr size_t kMaxMessageBytes = 2000;

}  // namespace

grpc::Status Handle(absl::FunctionRef<absl::Status()> body) {
  absl::Status status;
  try {
    status = body();
  } catch (const std::exception& error) {
    spdlog::error("an RPC threw: {}", error.what());
    status = absl::InternalError(absl::StrCat("the server failed: ", error.what()));
  }
  // Abseil's codes are gRPC's.
  return grpc::Status(static_cast<grpc::StatusCode>(status.code()),
                      std::string(status.message().substr(0, kMaxMessageBytes)));
}

}  // namespace tabgen
