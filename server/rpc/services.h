// The gRPC services. Each keeps references to its arguments.
#pragma once

#include <memory>

#include "server/catalog/storage.h"
#include "server/queue/leases.h"
#include "server/rpc/gate.h"

namespace grpc {
class Service;
}

namespace tabgen {

std::unique_ptr<grpc::Service> NewDatasetService(Storage& storage, Gate& gate);
std::unique_ptr<grpc::Service> NewJobService(Storage& storage, Gate& gate);
std::unique_ptr<grpc::Service> NewModelService(Storage& storage, Gate& gate);
std::unique_ptr<grpc::Service> NewReportService(Storage& storage, Gate& gate);
std::unique_ptr<grpc::Service> NewWorkerService(Storage& storage, Gate& gate, LeaseTerms terms);

}  // namespace tabgen
