// The gRPC services. Each keeps references to its arguments.
#pragma once

#include <memory>

#include "absl/time/time.h"

#include "server/catalog/storage.h"

namespace grpc {
class Service;
}

namespace tabgen {

std::unique_ptr<grpc::Service> NewDatasetService(Storage& storage);
std::unique_ptr<grpc::Service> NewJobService(Storage& storage);
std::unique_ptr<grpc::Service> NewModelService(Storage& storage);
std::unique_ptr<grpc::Service> NewReportService(Storage& storage);
std::unique_ptr<grpc::Service> NewWorkerService(Storage& storage, absl::Duration lease_duration);

}  // namespace tabgen
