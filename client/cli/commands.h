// tabgen-client's commands. Results go to standard output, and all else to the status line.
#pragma once

#include "absl/status/status.h"

namespace tabgen {

class Session;

using Command = absl::Status (*)(Session&);

// run_commands.cc
absl::Status Submit(Session& session);
absl::Status Sample(Session& session);
absl::Status Impute(Session& session);
absl::Status Evaluate(Session& session);
absl::Status WatchJob(Session& session);
absl::Status FetchJob(Session& session);

// profile_command.cc
absl::Status ProfileFile(Session& session);

// catalog_commands.cc
absl::Status ListJobs(Session& session);
absl::Status ShowJob(Session& session);
absl::Status CancelJobs(Session& session);
absl::Status DeleteJobs(Session& session);
absl::Status ListDatasets(Session& session);
absl::Status ShowDataset(Session& session);
absl::Status DeleteDatasets(Session& session);
absl::Status ListModels(Session& session);
absl::Status ShowModel(Session& session);
absl::Status DeleteModels(Session& session);
absl::Status ExportModel(Session& session);
absl::Status ImportModel(Session& session);

}  // namespace tabgen
