#include "client/cli/session.h"

#include <utility>

#include "absl/strings/str_cat.h"

#include "client/cli/job_spec.h"
#include "core/status_macros.h"

namespace tabgen {

Session::Session(Flags flags, const std::stop_token& interrupt)
    : flags_(std::move(flags)),
      interrupt_(interrupt),
      client_({.server = flags_.server,
               .on_outage = [this] { status_.Note("The server has gone away. Waiting for it."); },
               .stop = interrupt}) {}

std::string Session::Suggest(const std::string& arguments) const {
  if (flags_.server == ClientOptions().server) return "tabgen-client " + arguments;
  return absl::StrCat("tabgen-client --server ", flags_.server, " ", arguments);
}

absl::StatusOr<v1::Job> Session::CreateJobOn(InputFile& input, v1::JobSpec spec) {
  Activity upload{.label = "uploading"};
  upload.progress.set_total(input.size());
  ASSIGN_OR_RETURN(const v1::Dataset dataset,
                   client_.UploadDataset(input, ReadOptionsFrom(flags_), [&](int64_t bytes) {
                     upload.progress.set_done(bytes);
                     if (bytes > 0 && bytes < input.size()) status_.Show(upload);
                   }));
  if (spec.has_train()) {
    spec.mutable_train()->set_dataset(dataset.name());
  } else {
    spec.mutable_profile()->set_dataset(dataset.name());
  }
  absl::StatusOr<v1::Job> job = client_.CreateJob(spec);
  if (!job.ok()) Discard(dataset.name(), "");
  return job;
}

void Session::Discard(const std::string& dataset, const std::string& job) const {
  constexpr std::chrono::seconds kPatience(1);
  Client client(
      {.server = flags_.server, .first_patience = kPatience, .outage_patience = kPatience});
  // The command's own result matters more than a leftover, which the user can list and delete.
  if (!job.empty()) client.DeleteJob(job).IgnoreError();
  client.DeleteDataset(dataset).IgnoreError();
}

}  // namespace tabgen
