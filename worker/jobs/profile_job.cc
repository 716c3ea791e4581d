#include "worker/jobs/profile_job.h"

#include <utility>

#include "core/status_macros.h"
#include "core/table_reader.h"
#include "tabgen/v1/report_service.pb.h"

namespace tabgen {

absl::StatusOr<ProfiledTable> ReadAndProfile(const v1::Dataset& dataset, const v1::TableSpec& spec,
                                             ProfileEffort effort, TaskContext& context) {
  context.SetPhase(v1::PHASE_PROFILING);
  ASSIGN_OR_RETURN(std::string file, context.Read(v1::OBJECT_ROLE_DATASET));
  ASSIGN_OR_RETURN(Table table,
                   ReadTable(std::move(file), dataset.file_name(), dataset.read_options()));
  ASSIGN_OR_RETURN(v1::Profile profile,
                   ProfileTable(table, spec, effort, [&] { return context.Tick(); }));
  return ProfiledTable{std::move(table), std::move(profile)};
}

absl::StatusOr<v1::TaskSuccess> RunProfileJob(const v1::ProfileTask& task, TaskContext& context) {
  ASSIGN_OR_RETURN(ProfiledTable input, ReadAndProfile(task.dataset(), task.spec().table(),
                                                       ProfileEffort::kThorough, context));
  v1::Report report;
  *report.mutable_profile() = std::move(input.profile);
  RETURN_IF_ERROR(context.Write(v1::OBJECT_ROLE_REPORT, report.SerializeAsString()));
  return v1::TaskSuccess();
}

}  // namespace tabgen
