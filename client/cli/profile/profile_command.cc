// The command that shows a table's types, dependencies and generation order.
#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"

#include "client/cli/commands.h"
#include "client/cli/paths.h"
#include "client/cli/profile/profile_json.h"
#include "client/cli/profile/profile_text.h"
#include "client/cli/profile/spec_template.h"
#include "client/cli/scratch.h"
#include "client/cli/session.h"
#include "client/cli/spec/job_spec.h"
#include "client/library/output_file.h"
#include "core/status_macros.h"

namespace tabgen {

absl::Status ProfileFile(Session& session) {
  const Flags& flags = session.flags();
  ASSIGN_OR_RETURN(const v1::JobSpec written, WrittenSpecFrom(flags));
  ASSIGN_OR_RETURN(v1::JobSpec spec, ProfileSpecFor(written));
  RETURN_IF_ERROR(CheckPaths(flags));
  if (flags.write_spec.ends_with(".json")) {
    return absl::InvalidArgumentError("--write-spec writes YAML; end the name in .yaml");
  }
  ASSIGN_OR_RETURN(OutputFile spec_file, OutputFile::Open(flags.write_spec));

  Scratch scratch(session);
  ASSIGN_OR_RETURN(*spec.mutable_profile()->mutable_dataset(),
                   scratch.Upload(flags.file, ReadOptionsFrom(flags)));
  ASSIGN_OR_RETURN(const v1::Job job, scratch.CreateJob(spec));
  ASSIGN_OR_RETURN(const v1::Report report, session.AwaitReport(job.name()));

  if (!flags.write_spec.empty()) {
    RETURN_IF_ERROR(spec_file.Commit(SpecTemplate(written, report.profile(), flags)));
    if (spec_file.is_stream()) return absl::OkStatus();
    session.status().Note(absl::StrCat("Wrote a spec to ", spec_file.name(),
                                       ". To use it: ", session.Suggest(SubmitArguments(flags))));
  }
  if (flags.json) {
    ASSIGN_OR_RETURN(const auto dependencies, session.client().ListDependencies(report.name()));
    PrintProfileJson(report.profile(), dependencies, std::cout);
  } else {
    PrintProfile(report.profile(), std::cout);
  }
  return absl::OkStatus();
}

}  // namespace tabgen
