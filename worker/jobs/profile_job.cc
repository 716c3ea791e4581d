#include "worker/jobs/profile_job.h"

#include <utility>

#include "core/status_macros.h"
#include "core/table_reader.h"
#include "tabgen/v1/report_service.pb.h"
#include "worker/profile/prepare.h"

namespace tabgen {

absl::StatusOr<Table> ReadDataset(const v1::Dataset& dataset, TaskContext& context) {
  context.SetPhase(v1::PHASE_PROFILING);
  ASSIGN_OR_RETURN(std::string file, context.Read(v1::OBJECT_ROLE_DATASET));
  return ReadTable(std::move(file), dataset.file_name(), dataset.read_options());
}

absl::StatusOr<v1::TaskSuccess> RunProfileJob(const v1::ProfileTask& task, TaskContext& context) {
  ASSIGN_OR_RETURN(Table table, ReadDataset(task.dataset(), context));
  ASSIGN_OR_RETURN(PreparedTable input,
                   PrepareTable(std::move(table), task.spec().table(), ProfileEffort::kThorough,
                                [&] { return context.Tick(); }));
  v1::Report report;
  *report.mutable_profile() = std::move(input.profile);
  RETURN_IF_ERROR(context.Write(v1::OBJECT_ROLE_REPORT, report.SerializeAsString()));
  return v1::TaskSuccess();
}

}  // namespace tabgen
