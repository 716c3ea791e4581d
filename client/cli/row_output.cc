#include "client/cli/row_output.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"

#include "client/cli/display.h"
#include "client/cli/paths.h"
#include "client/cli/printable.h"
#include "client/cli/spec/job_spec.h"
#include "core/status_macros.h"

namespace tabgen {
namespace {

// The progress of rows that have been arriving since `start`. `total` is 0 if it is not known.
v1::Progress RowProgress(int64_t done, int64_t total, absl::Time start) {
  const absl::Duration elapsed = absl::Now() - start;
  v1::Progress progress;
  progress.set_done(done);
  progress.set_total(total);
  progress.set_rows_per_second(static_cast<double>(done) / absl::ToDoubleSeconds(elapsed));
  if (total > 0) {
    progress.mutable_time_left()->set_seconds(
        absl::ToInt64Seconds(elapsed * (total - done) / done));
  }
  return progress;
}

}  // namespace

absl::StatusOr<RowOutput> RowOutput::Open(Session& session) {
  const Flags& flags = session.flags();
  RowOutput output(session);
  if (!IsInBucket(flags.out)) {
    ASSIGN_OR_RETURN(OutputFile file, OutputFile::Open(flags.out));
    output.file_.emplace(std::move(file));
  }
  if (!flags.format.empty() && !(output.file_ && output.file_->is_stream())) {
    return absl::InvalidArgumentError("a file's extension picks its format; drop --format");
  }
  RETURN_IF_ERROR(output.file_ ? output.ChooseFormatByName()
                               : session.client().CheckDestination(flags.out));
  return output;
}

absl::Status RowOutput::ChooseFormatByName() {
  const Flags& flags = session_->flags();
  const bool has_format = !flags.format.empty();
  absl::StatusOr<FileEncoder> encoder = FileEncoder::ForName(
      has_format ? absl::StrCat("rows.", absl::StripPrefix(flags.format, ".")) : flags.out);
  if (!encoder.ok()) return file_->is_stream() && !has_format ? absl::OkStatus() : encoder.status();
  encoder_.emplace(*std::move(encoder));
  return absl::OkStatus();
}

absl::Status RowOutput::ChooseFormatOfInput(const v1::Job& job) {
  // A job's rows outlive its model.
  const absl::StatusOr<v1::Model> model = session_->client().GetModel(ModelOf(job.spec()));
  if (!absl::IsNotFound(model.status())) RETURN_IF_ERROR(model.status());
  const v1::FileFormat format = model.value_or(v1::Model()).summary().layout().storage().format();
  const char* name = "rows.txt";
  if (format == v1::FILE_FORMAT_JSON_LINES) name = "rows.jsonl";
  if (format == v1::FILE_FORMAT_JSON) name = "rows.json";
  ASSIGN_OR_RETURN(encoder_, FileEncoder::ForName(name));
  return absl::OkStatus();
}

absl::StatusOr<int64_t> RowOutput::Receive(const v1::Job& job) {
  const v1::Phase phase = job.spec().has_impute() ? v1::PHASE_IMPUTING : v1::PHASE_SAMPLING;
  const int64_t total = job.spec().sample().rows();
  const absl::Time start = absl::Now();
  int64_t written = 0;
  const auto on_written = [&](int64_t rows) {
    written = rows;
    if (rows == 0 || rows == total) return;
    session_->status().Show({.label = Word(phase), .progress = RowProgress(rows, total, start)});
  };
  const bool needs_special_worker =
      job.state() == v1::JOB_STATE_QUEUED && !job.progress().detail().empty();
  session_->status().Show(needs_special_worker ? ActivityOf(job)
                                               : Activity{.label = "waiting for rows"});
  RETURN_IF_ERROR(file_ ? Stream(job, on_written)
                        : session_->client().ExportRows(job.name(), name(), on_written));
  return written;
}

absl::Status RowOutput::Stream(const v1::Job& job, absl::FunctionRef<void(int64_t)> on_written) {
  if (!encoder_) RETURN_IF_ERROR(ChooseFormatOfInput(job));
  v1::StreamRowsRequest request;
  request.set_name(job.name());
  request.set_format(encoder_->row_format());
  request.set_separators(encoder_->separators());
  const auto shown = [&](std::string bytes) {
    if (!file_->is_terminal()) return bytes;
    session_->status().Clear();
    return Printable(absl::StrReplaceAll(bytes, {{"\r\n", "\n"}}), "\n\t");
  };
  RETURN_IF_ERROR(session_->client().StreamRows(
      request, [&](const v1::StreamRowsResponse& rows) -> absl::Status {
        ASSIGN_OR_RETURN(std::string bytes, encoder_->Add(rows.data()));
        RETURN_IF_ERROR(file_->Append(shown(std::move(bytes))));
        on_written(rows.row_offset() + rows.row_count());
        return absl::OkStatus();
      }));
  ASSIGN_OR_RETURN(std::string ending, encoder_->Finish());
  return file_->Commit(shown(std::move(ending)));
}

}  // namespace tabgen
