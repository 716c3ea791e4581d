#include "server/queue/task_message.h"

#include <string>

#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/catalog/objects.h"
#include "server/queue/stages.h"

namespace tabgen {
namespace {

class Describer {
 public:
  Describer(sql::Transaction& txn, const TaskRecord& task, const v1::JobSpec& spec)
      : txn_(txn), task_(task), spec_(spec), inputs_(InputsOf(spec, task.kind)) {}

  absl::Status Fill(v1::ProfileTask& profile) {
    *profile.mutable_spec() = spec_.profile();
    return Fetch(inputs_.dataset, *profile.mutable_dataset());
  }

  absl::Status Fill(v1::TrainTask& train) {
    *train.mutable_spec() = spec_.train();
    *train.mutable_sample() = spec_.sample();
    *train.mutable_evaluate() = spec_.evaluate();
    for (const std::string& name : inputs_.base_model_files) {
      RETURN_IF_ERROR(Fetch(name, *train.add_base_model_files()));
    }
    return Fetch(inputs_.dataset, *train.mutable_dataset());
  }

  absl::Status Fill(v1::SampleTask& sample) {
    *sample.mutable_spec() = spec_.sample();
    sample.set_begin_row(task_.next_row);
    sample.set_end_row(task_.end_row);
    return FetchModelKey(*sample.mutable_model_key());
  }

  absl::Status Fill(v1::ImputeTask& impute) {
    *impute.mutable_spec() = spec_.impute();
    impute.set_begin_row(task_.next_row);
    RETURN_IF_ERROR(FetchModelKey(*impute.mutable_model_key()));
    return Fetch(inputs_.dataset, *impute.mutable_dataset());
  }

  absl::Status Fill(v1::EvaluateTask& evaluate) {
    *evaluate.mutable_spec() = spec_.evaluate();
    RETURN_IF_ERROR(Fetch(inputs_.dataset, *evaluate.mutable_real()));
    if (!inputs_.holdout.empty()) {
      RETURN_IF_ERROR(Fetch(inputs_.holdout, *evaluate.mutable_holdout()));
    }
    for (const std::string& name : inputs_.synthetic) {
      RETURN_IF_ERROR(Fetch(name, *evaluate.add_synthetic()));
    }
    return spec_.has_train() ? AddEarlierStages(evaluate) : absl::OkStatus();
  }

 private:
  absl::Status Fetch(const std::string& name, v1::Dataset& dataset) {
    ASSIGN_OR_RETURN(dataset, kDatasets.Get(txn_, {task_.job.tenant, name}));
    return absl::OkStatus();
  }

  // An object's key begins with its tenant, and is never used again.
  absl::Status FetchModelKey(std::string& key) {
    ASSIGN_OR_RETURN(const auto weights,
                     ListParts(txn_, {{task_.job.tenant, inputs_.model}, role::kWeights}));
    key = weights.at(0).key;
    return absl::OkStatus();
  }

  absl::Status AddEarlierStages(v1::EvaluateTask& evaluate) {
    *evaluate.mutable_train() = spec_.train();
    *evaluate.mutable_sample() = spec_.sample();
    ASSIGN_OR_RETURN(const int64_t chunks, CountParts(txn_, {task_.job, role::kRows}));
    evaluate.set_chunk_count(chunks);
    // At most 100, evenly spaced, and the last among them.
    ASSIGN_OR_RETURN(const auto rows,
                     txn_.Query("SELECT body FROM (SELECT body, step, COUNT(*) OVER () AS total,"
                                " ROW_NUMBER() OVER (ORDER BY step DESC) - 1 AS age"
                                " FROM validations WHERE tenant = $1 AND job = $2) AS numbered"
                                " WHERE age % ((total + 99) / 100) = 0 ORDER BY step",
                                {task_.job.tenant, task_.job.name}));
    for (const sql::Row& row : rows) {
      ASSIGN_OR_RETURN(*evaluate.add_validations(), row.Parse<v1::Validation>(0));
    }
    return absl::OkStatus();
  }

  sql::Transaction& txn_;
  const TaskRecord& task_;
  const v1::JobSpec& spec_;
  const StageInputs inputs_;
};

absl::Status FillWork(Describer describer, v1::TaskKind kind, v1::Task& message) {
  switch (kind) {
    case v1::TASK_KIND_PROFILE:
      return describer.Fill(*message.mutable_profile());
    case v1::TASK_KIND_TRAIN:
      return describer.Fill(*message.mutable_train());
    case v1::TASK_KIND_SAMPLE:
      return describer.Fill(*message.mutable_sample());
    case v1::TASK_KIND_IMPUTE:
      return describer.Fill(*message.mutable_impute());
    default:
      return describer.Fill(*message.mutable_evaluate());
  }
}

}  // namespace

absl::StatusOr<v1::Task> DescribeTask(sql::Transaction& txn, const TaskRecord& task,
                                      const v1::JobSpec& spec) {
  v1::Task message;
  message.set_job(task.job.name);
  message.mutable_lease()->set_task_id(task.id);
  message.mutable_lease()->set_token(task.lease.token);
  RETURN_IF_ERROR(FillWork(Describer(txn, task, spec), task.kind, message));
  return message;
}

}  // namespace tabgen
