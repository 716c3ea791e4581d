#include "server/queue/stages.h"

#include <array>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/queue/shards.h"
#include "server/queue/task_record.h"
#include "tabgen/v1/dataset_service.pb.h"

namespace tabgen {
namespace {

// At the least, a worker holds a file's bytes, what it parses from them, and a working copy.
constexpr int64_t kMemoryPerInputByte = 3;

std::set<std::string> DatasetsOf(const StageInputs& inputs) {
  std::set<std::string> names = {inputs.dataset, inputs.holdout};
  names.insert(inputs.synthetic.begin(), inputs.synthetic.end());
  names.insert(inputs.base_model_files.begin(), inputs.base_model_files.end());
  names.erase("");
  return names;
}

absl::Status RecordNeeds(sql::Transaction& txn, const JobRecord& record,
                         const std::vector<v1::TaskKind>& stages) {
  const v1::JobSpec& spec = record.job.spec();
  std::set<std::string> needs;
  for (const v1::TaskKind stage : stages) {
    const StageInputs inputs = InputsOf(spec, stage);
    needs.merge(DatasetsOf(inputs));
    // A training holds its model's name until it has published the model.
    needs.insert(stage == v1::TASK_KIND_TRAIN ? spec.train().model() : inputs.model);
  }
  needs.erase("");
  RETURN_IF_ERROR(ClearNeeds(txn, record.ref()));
  for (const std::string& name : needs) {
    RETURN_IF_ERROR(txn.Execute("INSERT INTO needs VALUES ($1, $2, $3)",
                                {record.tenant, name, record.job.name()}));
  }
  return absl::OkStatus();
}

TaskRecord NewTask(const JobRecord& record, v1::TaskKind kind, int64_t input_bytes,
                   absl::Time now) {
  const v1::Scheduling& wish = record.job.scheduling();
  const bool runs_model = kind != v1::TASK_KIND_PROFILE && kind != v1::TASK_KIND_EVALUATE;
  return {.job = record.ref(),
          .kind = kind,
          .priority = wish.priority(),
          .memory_bytes =
              wish.memory_bytes() > 0 ? wish.memory_bytes() : kMemoryPerInputByte * input_bytes,
          .device = runs_model ? wish.device() : "",
          .ready_time = now,
          .end_row = kind == v1::TASK_KIND_IMPUTE ? kMaxSampleRows : 0};
}

// Tells the job's owner why it may wait while workers are idle.
std::string DescribeWait(const TaskRecord& task) {
  const int64_t gibibytes = task.memory_bytes >> 30;
  if (task.device.empty() && gibibytes == 0) return "";
  return absl::StrCat("needs a ", task.device, task.device.empty() ? "" : " ", "worker",
                      gibibytes == 0 ? "" : absl::StrCat(" with ", gibibytes, " GiB or more"));
}

}  // namespace

std::vector<v1::TaskKind> StagesAfter(const v1::JobSpec& spec, v1::TaskKind done) {
  const std::array<std::pair<v1::TaskKind, bool>, kTaskKinds.size()> all = {
      {{v1::TASK_KIND_PROFILE, spec.has_profile()},
       {v1::TASK_KIND_TRAIN, spec.has_train()},
       {v1::TASK_KIND_SAMPLE, spec.has_sample()},
       {v1::TASK_KIND_IMPUTE, spec.has_impute()},
       {v1::TASK_KIND_EVALUATE, spec.has_evaluate()}}};
  std::vector<v1::TaskKind> stages;
  for (const auto& [kind, wanted] : all) {
    if (wanted) stages.push_back(kind);
    if (kind == done) stages.clear();
  }
  return stages;
}

StageInputs InputsOf(const v1::JobSpec& spec, v1::TaskKind stage) {
  const auto list = [](const auto& field) { return std::vector(field.begin(), field.end()); };
  switch (stage) {
    case v1::TASK_KIND_PROFILE:
      return {.dataset = spec.profile().dataset()};
    case v1::TASK_KIND_TRAIN:
      return {.dataset = spec.train().dataset(),
              .base_model_files = list(spec.train().base_model_files())};
    case v1::TASK_KIND_SAMPLE:
      return {.model = spec.sample().model()};
    case v1::TASK_KIND_IMPUTE:
      return {.dataset = spec.impute().dataset(), .model = spec.impute().model()};
    default:
      return {.dataset = spec.has_train() ? spec.train().dataset() : spec.evaluate().real(),
              .model = spec.train().model(),
              .holdout = spec.evaluate().holdout(),
              .synthetic = list(spec.evaluate().synthetic())};
  }
}

absl::Status QueueNextStage(sql::Transaction& txn, JobRecord& record, v1::TaskKind done) {
  const std::vector<v1::TaskKind> stages = StagesAfter(record.job.spec(), done);
  const StageInputs inputs = InputsOf(record.job.spec(), stages.front());
  v1::Model model;
  if (!inputs.model.empty()) {
    ASSIGN_OR_RETURN(model, kModels.Get(txn, {record.tenant, inputs.model}));
  }
  int64_t input_bytes = model.size_bytes();
  for (const std::string& name : DatasetsOf(inputs)) {
    ASSIGN_OR_RETURN(const v1::Dataset dataset, kDatasets.Get(txn, {record.tenant, name}));
    input_bytes += dataset.size_bytes();
  }
  TaskRecord task = NewTask(record, stages.front(), input_bytes, txn.now());
  if (task.kind == v1::TASK_KIND_SAMPLE) PlanSample(record, model.summary(), task);
  record.job.set_state(v1::JOB_STATE_QUEUED);
  record.job.mutable_progress()->set_detail(DescribeWait(task));
  RETURN_IF_ERROR(RecordNeeds(txn, record, stages));
  RETURN_IF_ERROR(txn.Execute("INSERT INTO queues VALUES ($1, $2, 0) ON CONFLICT DO NOTHING",
                              {task.kind, record.tenant}));
  return SaveTask(txn, task);
}

}  // namespace tabgen
