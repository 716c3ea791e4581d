#include "server/queue/job_spec.h"

#include <cmath>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/access/allow_lists.h"
#include "server/catalog/collection.h"
#include "server/catalog/proto_time.h"
#include "server/errors.h"
#include "server/queue/stages.h"

namespace tabgen {
namespace {

// A job is sent whole to everyone who lists or watches it.
constexpr size_t kMaxSpecBytes = 1 << 20;
constexpr int kMaxSyntheticFiles = 16;
constexpr int kMaxBaseModelFiles = 256;
constexpr int kMaxPriority = 100;

absl::Status Invalid(std::string_view field, std::string_view message) {
  return AboutField(field, absl::InvalidArgumentError(message));
}

absl::Status CheckTrain(const Tenant& tenant, const v1::TrainSpec& train) {
  RETURN_IF_ERROR(AboutField("spec.train.dataset", kDatasets.Check(train.dataset())));
  if (!train.model().empty()) {
    RETURN_IF_ERROR(AboutField("spec.train.model", kModels.Check(train.model())));
  }
  for (const auto& [field, value] : std::initializer_list<std::pair<std::string_view, double>>{
           {"max_time", absl::ToDoubleSeconds(FromProto(train.max_time()))},
           {"epochs", train.epochs()},
           {"batch_rows", train.batch_rows()},
           {"learning_rate", train.learning_rate()},
           {"lora_rank", train.lora_rank()}}) {
    if (!std::isfinite(value) || value < 0) {
      return Invalid(absl::StrCat("spec.train.", field),
                     absl::StrCat(field, " is ", value,
                                  "; give a positive number, or leave it out for the default"));
    }
  }
  if (train.base_model_files_size() > kMaxBaseModelFiles) {
    return Invalid("spec.train.base_model_files",
                   absl::StrCat("a base model has at most ", kMaxBaseModelFiles, " files"));
  }
  for (const std::string& name : train.base_model_files()) {
    RETURN_IF_ERROR(AboutField("spec.train.base_model_files", kDatasets.Check(name)));
  }
  RETURN_IF_ERROR(AboutField("spec.train.base_model", CheckKey("base_model", train.base_model())));
  return AboutField("spec.train.base_model", CheckBaseModel(tenant, train));
}

absl::Status CheckSample(const v1::JobSpec& spec) {
  const v1::SampleSpec& sample = spec.sample();
  if (sample.has_rows() && (sample.rows() < 1 || sample.rows() > kMaxSampleRows)) {
    return Invalid("spec.sample.rows", absl::StrCat("rows is ", sample.rows(),
                                                    "; ask for between 1 and ", kMaxSampleRows));
  }
  if (!spec.has_train()) return AboutField("spec.sample.model", kModels.Check(sample.model()));
  if (!sample.model().empty() && sample.model() != spec.train().model()) {
    return Invalid("spec.sample.model",
                   "a job that trains samples from its own model; leave sample.model empty");
  }
  return absl::OkStatus();
}

absl::Status CheckImpute(const v1::ImputeSpec& impute) {
  RETURN_IF_ERROR(AboutField("spec.impute.model", kModels.Check(impute.model())));
  return AboutField("spec.impute.dataset", kDatasets.Check(impute.dataset()));
}

absl::Status CheckEvaluate(const v1::JobSpec& spec) {
  const v1::EvaluateSpec& evaluate = spec.evaluate();
  if (spec.has_train()) {
    if (evaluate.real().empty() && evaluate.holdout().empty() && evaluate.synthetic().empty()) {
      return absl::OkStatus();
    }
    return Invalid("spec.evaluate",
                   "a job that trains evaluates its own rows; name no datasets in evaluate");
  }
  RETURN_IF_ERROR(AboutField("spec.evaluate.real", kDatasets.Check(evaluate.real())));
  if (evaluate.synthetic().empty() || evaluate.synthetic_size() > kMaxSyntheticFiles) {
    return Invalid("spec.evaluate.synthetic",
                   absl::StrCat("give between 1 and ", kMaxSyntheticFiles, " synthetic files"));
  }
  for (const std::string& name : evaluate.synthetic()) {
    RETURN_IF_ERROR(AboutField("spec.evaluate.synthetic", kDatasets.Check(name)));
  }
  if (evaluate.holdout().empty()) return absl::OkStatus();
  return AboutField("spec.evaluate.holdout", kDatasets.Check(evaluate.holdout()));
}

absl::Status CheckStages(const v1::JobSpec& spec) {
  const size_t stages = StagesAfter(spec, v1::TASK_KIND_UNSPECIFIED).size();
  const bool is_pipeline =
      spec.has_train() && spec.has_sample() && stages == (spec.has_evaluate() ? 3U : 2U);
  if (stages != 1 && !is_pipeline) {
    return Invalid("spec",
                   "a job's spec must have one of: profile; train; sample; impute; evaluate; train "
                   "and sample; or train, sample and evaluate");
  }
  if (spec.ByteSizeLong() > kMaxSpecBytes) {
    return Invalid("spec", "a job's spec must be under 1 MiB; give fewer overrides and rules");
  }
  return absl::OkStatus();
}

absl::Status CheckScheduling(const v1::Scheduling& wish) {
  if (std::abs(int64_t{wish.priority()}) > kMaxPriority) {
    return Invalid("scheduling.priority",
                   absl::StrCat("a priority is between -", kMaxPriority, " and ", kMaxPriority));
  }
  if (!wish.device().empty() && wish.device() != "cpu" && wish.device() != "cuda") {
    return Invalid("scheduling.device", "a job's device is cpu or cuda, or left out for any");
  }
  if (wish.memory_bytes() < 0) {
    return Invalid("scheduling.memory_bytes", "a job's memory must not be negative");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckJobRequest(const Tenant& tenant, const v1::CreateJobRequest& request) {
  const v1::JobSpec& spec = request.spec();
  RETURN_IF_ERROR(AboutField("request_id", CheckKey("request_id", request.request_id())));
  RETURN_IF_ERROR(CheckStages(spec));
  if (spec.has_profile()) {
    RETURN_IF_ERROR(AboutField("spec.profile.dataset", kDatasets.Check(spec.profile().dataset())));
  }
  if (spec.has_train()) RETURN_IF_ERROR(CheckTrain(tenant, spec.train()));
  if (spec.has_sample()) RETURN_IF_ERROR(CheckSample(spec));
  if (spec.has_impute()) RETURN_IF_ERROR(CheckImpute(spec.impute()));
  if (spec.has_evaluate()) RETURN_IF_ERROR(CheckEvaluate(spec));
  return CheckScheduling(request.scheduling());
}

absl::Status CheckRowQuota(const Tenant& tenant, int64_t rows) {
  if (rows <= tenant.quota.rows_per_job) return absl::OkStatus();
  return OverQuota(tenant.name, "rows_per_job", tenant.quota.rows_per_job, "ask for fewer rows");
}

}  // namespace tabgen
