#include "client/cli/scratch.h"

#include <chrono>

#include "client/cli/paths.h"
#include "core/status_macros.h"

namespace tabgen {

Scratch::~Scratch() {
  if (datasets_.empty() && job_.empty()) return;
  // The session's own client refuses all calls after Ctrl-C.
  constexpr std::chrono::seconds kPatience(1);
  Client client(
      {.channel = session_.channel(), .first_patience = kPatience, .outage_patience = kPatience});
  // The command's own result matters more than a leftover, which the user can list and delete.
  if (!job_.empty()) client.DeleteJob(job_).IgnoreError();
  for (const std::string& dataset : datasets_) client.DeleteDataset(dataset).IgnoreError();
}

absl::StatusOr<std::string> Scratch::Upload(const std::string& path,
                                            const v1::ReadOptions& options) {
  if (IsInBucket(path)) session_.status().Show({.label = "copying from the bucket"});
  ASSIGN_OR_RETURN(const v1::Dataset dataset, IsInBucket(path)
                                                  ? session_.client().ImportDataset(path, options)
                                                  : UploadLocal(path, options));
  return datasets_.emplace_back(dataset.name());
}

absl::StatusOr<v1::Dataset> Scratch::UploadLocal(const std::string& path,
                                                 const v1::ReadOptions& options) {
  ASSIGN_OR_RETURN(InputFile input, InputFile::Open(path == "-" ? "/dev/stdin" : path));
  Activity upload{.label = "uploading"};
  upload.progress.set_total(input.size());
  return session_.client().UploadDataset(input, options, [&](int64_t bytes) {
    upload.progress.set_done(bytes);
    if (bytes > 0 && bytes < input.size()) session_.status().Show(upload);
  });
}

absl::StatusOr<v1::Job> Scratch::CreateJob(const v1::JobSpec& spec) {
  ASSIGN_OR_RETURN(v1::Job job, session_.CreateJob(spec));
  job_ = job.name();
  return job;
}

void Scratch::Keep() {
  datasets_.clear();
  job_.clear();
}

}  // namespace tabgen
