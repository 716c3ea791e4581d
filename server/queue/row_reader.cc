#include "server/queue/row_reader.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

#include "core/cpu_quota.h"
#include "core/row_chunk.h"
#include "core/status_macros.h"
#include "server/catalog/collection.h"
#include "server/process/turnstile.h"

namespace tabgen {
namespace {

// However many streams there are, encoding leaves a core to the short calls.
int Encoders() { return std::max(1, UsableCores() - 1); }

Turnstile& Encoding() {
  static Turnstile turnstile(Encoders());
  return turnstile;
}

// Enough chunks are on their way from the store to keep the encoders busy. Other streams wait with
// nothing in memory.
Turnstile& Loading() {
  static Turnstile turnstile(8 * Encoders());
  return turnstile;
}

}  // namespace

absl::StatusOr<std::optional<v1::StreamRowsResponse>> RowReader::Next() {
  if (!v1::RowFormat_IsValid(format_)) {
    return absl::InvalidArgumentError("this server does not know that row format");
  }
  std::optional<std::string> chunk = unsent_->Release();
  std::optional<Turnstile::Pass> loading;
  if (!chunk.has_value()) {
    ASSIGN_OR_RETURN(const auto part, storage_.database->Read(
                                          [&](sql::Transaction& txn) { return FindChunk(txn); }));
    if (!part.has_value()) return std::nullopt;
    loading.emplace(Loading());
    ASSIGN_OR_RETURN(chunk, ReadPart(storage_.store, *part));
    part_ = *part;
  }
  const Turnstile::Pass encoding(Encoding());
  ASSIGN_OR_RETURN(v1::StreamRowsResponse response, Encode(*chunk));
  next_row_ += response.row_count();
  if (next_row_ == part_.first + part_.count) chunk.reset();
  unsent_->Hold(std::ssize(response.data()), std::move(chunk));
  return response;
}

absl::StatusOr<std::optional<Part>> RowReader::FindChunk(sql::Transaction& txn) {
  ASSIGN_OR_RETURN(const v1::Job job, kJobs.Get(txn, job_));
  const v1::SampleSpec& sample = job.spec().sample();
  if (!job.spec().has_sample() && !job.spec().has_impute()) {
    return absl::FailedPreconditionError(
        absl::StrCat(job_.name, " makes no rows; create a job that samples or imputes"));
  }
  if (next_row_ < 0 || (sample.has_rows() && next_row_ > sample.rows()) ||
      (job.rows_complete() && next_row_ > job.row_count())) {
    return absl::OutOfRangeError(absl::StrCat(
        "row_offset is ", next_row_, "; it must be between 0 and the job's number of rows"));
  }
  ASSIGN_OR_RETURN(auto part, FindPart(txn, {job_, role::kRows}, next_row_));
  if (part.has_value()) return part;
  done_ = job.rows_complete();
  if (!done_ && job.has_failure()) {
    return absl::Status(static_cast<absl::StatusCode>(job.failure().code()),
                        job.failure().message());
  }
  return std::nullopt;
}

absl::StatusOr<v1::StreamRowsResponse> RowReader::Encode(std::string_view chunk) {
  const ResponseSize size = UnsentRows::NextSize();
  while (true) {
    int64_t rows = part_.first + part_.count - next_row_;
    if (rows * row_bytes_ > size.most) rows = std::max<int64_t>(1, size.target / row_bytes_);
    ASSIGN_OR_RETURN(std::string data, ConvertRowChunk(chunk, {.format = format_,
                                                               .skip_rows = next_row_ - part_.first,
                                                               .max_rows = rows,
                                                               .starts_file = next_row_ == 0,
                                                               .separators = separators_}));
    if (std::ssize(data) > size.most && rows > 1) {
      row_bytes_ = std::ssize(data) / rows + 1;
      continue;
    }
    v1::StreamRowsResponse response;
    response.set_data(std::move(data));
    response.set_row_offset(next_row_);
    response.set_row_count(rows);
    return response;
  }
}

}  // namespace tabgen
