#include "server/queue/job_spec.h"

#include <cmath>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/proto_time.h"

namespace tabgen {
namespace {

// A job is sent whole to everyone who lists or watches it.
constexpr size_t kMaxSpecBytes = 1 << 20;

absl::Status CheckTrain(const v1::TrainSpec& train) {
  RETURN_IF_ERROR(kDatasets.Check(train.dataset()));
  if (!train.model().empty()) RETURN_IF_ERROR(kModels.Check(train.model()));
  for (const auto& [field, value] : std::initializer_list<std::pair<std::string_view, double>>{
           {"max_time", absl::ToDoubleSeconds(FromProto(train.max_time()))},
           {"epochs", train.epochs()},
           {"batch_rows", train.batch_rows()},
           {"learning_rate", train.learning_rate()},
           {"lora_rank", train.lora_rank()}}) {
    if (!std::isfinite(value) || value < 0) {
      return absl::InvalidArgumentError(absl::StrCat(
          field, " is ", value, "; give a positive number, or leave it out for the default"));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckSample(const v1::JobSpec& spec) {
  const v1::SampleSpec& sample = spec.sample();
  if (sample.has_rows() && (sample.rows() < 1 || sample.rows() > kMaxSampleRows)) {
    return absl::InvalidArgumentError(
        absl::StrCat("rows is ", sample.rows(), "; ask for between 1 and ", kMaxSampleRows));
  }
  if (!spec.has_train()) return kModels.Check(sample.model());
  if (!sample.model().empty() && sample.model() != spec.train().model()) {
    return absl::InvalidArgumentError(
        "a job that trains samples from its own model; leave sample.model empty");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckJobSpec(const v1::JobSpec& spec) {
  if (spec.has_profile() == (spec.has_train() || spec.has_sample())) {
    return absl::InvalidArgumentError(
        "a job's spec must have one of: profile; train; sample; or train and sample");
  }
  if (spec.ByteSizeLong() > kMaxSpecBytes) {
    return absl::InvalidArgumentError("a job's spec must be under 1 MiB; override fewer columns");
  }
  if (spec.has_profile()) RETURN_IF_ERROR(kDatasets.Check(spec.profile().dataset()));
  if (spec.has_train()) RETURN_IF_ERROR(CheckTrain(spec.train()));
  return spec.has_sample() ? CheckSample(spec) : absl::OkStatus();
}

}  // namespace tabgen
