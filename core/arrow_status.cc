#include "core/arrow_status.h"

#include "arrow/util/io_util.h"

namespace tabgen {

absl::Status FromArrow(const arrow::Status& status) {
  if (status.ok()) return absl::OkStatus();
  if (const int error = arrow::internal::ErrnoFromStatus(status); error != 0) {
    return absl::ErrnoToStatus(error, status.message());
  }
  switch (status.code()) {
    case arrow::StatusCode::Invalid:
    case arrow::StatusCode::TypeError:
      return absl::InvalidArgumentError(status.message());
    case arrow::StatusCode::OutOfMemory:
    case arrow::StatusCode::CapacityError:
      return absl::ResourceExhaustedError(status.message());
    case arrow::StatusCode::IOError:
      return absl::UnavailableError(status.message());
    case arrow::StatusCode::NotImplemented:
      return absl::UnimplementedError(status.message());
    default:
      return absl::InternalError(status.message());
  }
}

}  // namespace tabgen
