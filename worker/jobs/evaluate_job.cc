#include "worker/jobs/evaluate_job.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

#include "core/row_chunk.h"
#include "core/status_macros.h"
#include "core/table_reader.h"
#include "tabgen/v1/report_service.pb.h"
#include "worker/jobs/profile_job.h"
#include "worker/jobs/row_split.h"
#include "worker/report/evaluate.h"

namespace tabgen {
namespace {

using report::EvaluationInput;
using report::NamedTable;

// Of a job's own rows. They are independent draws, so the first are as good as any.
constexpr size_t kMostChunkBytes = 256 << 20;

absl::StatusOr<NamedTable> ReadFile(const v1::Dataset& dataset, v1::ObjectRole role, int index,
                                    const v1::TableLayout& layout, TaskContext& context) {
  ASSIGN_OR_RETURN(std::string file, context.Read(role, index));
  ASSIGN_OR_RETURN(Table table, ReadTableLike(layout, std::move(file), dataset.file_name(),
                                              dataset.read_options()));
  return NamedTable{dataset.file_name(), std::move(table)};
}

absl::StatusOr<NamedTable> ReadOwnRows(const v1::EvaluateTask& task, TaskContext& context) {
  if (task.chunk_count() == 0) {
    return absl::InvalidArgumentError("there are no rows to report on; ask for at least one");
  }
  std::vector<std::string> chunks;
  for (size_t bytes = 0; std::ssize(chunks) < task.chunk_count() && bytes < kMostChunkBytes;) {
    RETURN_IF_ERROR(context.Tick());
    ASSIGN_OR_RETURN(std::string chunk, context.Read(v1::OBJECT_ROLE_ROWS, std::ssize(chunks)));
    bytes += chunks.emplace_back(std::move(chunk)).size();
  }
  ASSIGN_OR_RETURN(Table table, ReadRowChunks(chunks));
  return NamedTable{absl::StrCat("Synthetic rows for ", task.real().file_name()), std::move(table)};
}

// The files that the caller named.
absl::Status AddFiles(const v1::EvaluateTask& task, TaskContext& context, EvaluationInput& input) {
  const v1::TableLayout& layout = input.real.profile.layout();
  if (task.has_holdout()) {
    ASSIGN_OR_RETURN(input.real.holdout,
                     ReadFile(task.holdout(), v1::OBJECT_ROLE_HOLDOUT, 0, layout, context));
  }
  for (int i = 0; i < task.synthetic_size(); ++i) {
    input.synthetic.emplace_back([&task, &context, i, layout] {
      return ReadFile(task.synthetic(i), v1::OBJECT_ROLE_SYNTHETIC, i, layout, context);
    });
  }
  return absl::OkStatus();
}

// What the job's earlier stages made. Returns the training's report.
absl::StatusOr<v1::Report> AddOwnStages(const v1::EvaluateTask& task, TaskContext& context,
                                        EvaluationInput& input) {
  ASSIGN_OR_RETURN(const std::string stored, context.Read(v1::OBJECT_ROLE_REPORT));
  v1::Report report;
  if (!report.ParseFromString(stored)) {
    return absl::DataLossError("the training's report is damaged; submit the job again");
  }
  *input.real.profile.mutable_order() = report.profile().order();
  input.validations.assign(task.validations().begin(), task.validations().end());
  input.synthetic.emplace_back([&task, &context] { return ReadOwnRows(task, context); });
  if (!task.sample().where().empty() || task.sample().has_balance()) {
    input.notes.emplace_back(
        "The rows were drawn under conditions, so they are meant to differ from the whole table.");
  }
  return report;
}

}  // namespace

absl::Status CheckLaterEvaluation(const v1::TrainTask& task, const Table& table,
                                  TaskContext& context) {
  v1::EvaluateSpec spec = task.evaluate();
  RETURN_IF_ERROR(report::CheckMetricNames(spec));
  if (spec.target().empty()) return absl::OkStatus();
  *spec.mutable_table() = task.spec().table();
  const auto tick = [&] { return context.Tick(); };
  ASSIGN_OR_RETURN(
      report::RealRows real,
      report::ProfileRealRows({task.dataset().file_name(), table}, spec.table(), tick));
  return report::MakeReference(std::move(real), spec, tick).status();
}

absl::StatusOr<v1::TaskSuccess> RunEvaluateJob(const v1::EvaluateTask& task, TaskContext& context) {
  v1::EvaluateSpec spec = task.spec();
  if (task.has_train()) *spec.mutable_table() = task.train().table();
  RETURN_IF_ERROR(report::CheckMetricNames(spec));
  EvaluationInput input = {
      .tick = [&] { return context.Tick(); },
      .on_progress = [&](int done, int all) { context.SetPhase(v1::PHASE_EVALUATING, done, all); }};

  ASSIGN_OR_RETURN(Table real, ReadDataset(task.real(), context));
  context.SetPhase(v1::PHASE_EVALUATING);
  std::vector<int64_t> held_out;
  if (task.has_train()) held_out = SplitRows(real, task.train().seed()).validation;
  ASSIGN_OR_RETURN(input.real, report::ProfileRealRows({task.real().file_name(), std::move(real)},
                                                       spec.table(), input.tick));
  input.real.held_out_rows = std::move(held_out);

  v1::Report report;
  if (task.has_train()) {
    ASSIGN_OR_RETURN(report, AddOwnStages(task, context, input));
  } else {
    RETURN_IF_ERROR(AddFiles(task, context, input));
  }
  ASSIGN_OR_RETURN(report::EvaluationOutput output, report::Evaluate(std::move(input), spec));
  *report.mutable_evaluation() = std::move(output.evaluation);
  RETURN_IF_ERROR(context.Write(v1::OBJECT_ROLE_REPORT_PAGE, output.page));
  RETURN_IF_ERROR(context.Write(v1::OBJECT_ROLE_REPORT, report.SerializeAsString()));
  return v1::TaskSuccess();
}

}  // namespace tabgen
