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

constexpr int64_t kTargetResponseBytes = 1 << 20;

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
  std::optional<Turnstile::Pass> loading;
  if (part_.count == 0 || next_row_ == part_.first + part_.count) {
    ASSIGN_OR_RETURN(const auto part, storage_.database->Read(
                                          [&](sql::Transaction& txn) { return FindChunk(txn); }));
    if (!part.has_value()) return std::nullopt;
    loading.emplace(Loading());
    ASSIGN_OR_RETURN(chunk_, ReadPart(storage_.store, *part));
    part_ = *part;
  }
  const Turnstile::Pass encoding(Encoding());
  return Encode();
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

absl::StatusOr<v1::StreamRowsResponse> RowReader::Encode() {
  while (true) {
    const int64_t rows = std::min(response_rows_, part_.first + part_.count - next_row_);
    ASSIGN_OR_RETURN(std::string data,
                     ConvertRowChunk(chunk_, {.format = format_,
                                              .skip_rows = next_row_ - part_.first,
                                              .max_rows = rows,
                                              .starts_file = next_row_ == 0,
                                              .separators = separators_}));
    if (data.size() > kMaxResponseBytes && rows > 1) {
      response_rows_ = std::max<int64_t>(1, rows * kTargetResponseBytes / std::ssize(data));
      continue;
    }
    v1::StreamRowsResponse response;
    response.set_data(std::move(data));
    response.set_row_offset(next_row_);
    response.set_row_count(rows);
    next_row_ += rows;
    // A reader that stalls should hold as little as it can.
    if (next_row_ == part_.first + part_.count) std::string().swap(chunk_);
    return response;
  }
}

}  // namespace tabgen
