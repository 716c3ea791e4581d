#include "worker/jobs/lease/leased_task.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "google/protobuf/util/time_util.h"
#include "utf8_validity.h"

#include "core/channel.h"
#include "core/status_macros.h"
#include "worker/jobs/lease/task_metrics.h"

namespace tabgen {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;
using std::chrono::steady_clock;

constexpr milliseconds kBeatInterval(500);
constexpr seconds kShortTimeout(5);
constexpr seconds kCommitTimeout(60);
// How long a worker that is shutting down waits for a server that does not answer.
constexpr seconds kShutdownPatience(2);
// How long a server's disk may stay full before the job fails.
constexpr seconds kFullDiskPatience(60);
constexpr milliseconds kLongestPause(1000);
constexpr size_t kPieceBytes = size_t{1} << 20;

// Whether another attempt would fail in the same way.
bool IsBadInput(absl::StatusCode code) {
  using enum absl::StatusCode;
  return code == kInvalidArgument || code == kNotFound || code == kFailedPrecondition ||
         code == kOutOfRange || code == kUnimplemented || code == kResourceExhausted ||
         code == kPermissionDenied || code == kDataLoss;
}

v1::TaskFailure ToFailure(const absl::Status& status) {
  v1::TaskFailure failure;
  failure.set_retryable(!IsBadInput(status.code()));
  failure.mutable_failure()->set_code(status.raw_code());
  // A message may quote a user's bytes, and Protobuf refuses a string that is not UTF-8.
  const std::string_view message = status.message();
  failure.mutable_failure()->set_message(
      utf8_range::IsStructurallyValid(message) ? std::string(message) : absl::CHexEscape(message));
  return failure;
}

}  // namespace

LeasedTask::LeasedTask(v1::WorkerService::Stub& stub, const v1::Task& task,
                       std::stop_token shutdown)
    : stub_(stub),
      task_(task),
      shutdown_(std::move(shutdown)),
      heartbeats_([this](const std::stop_token& done) { KeepAlive(done); }) {}

absl::StatusOr<std::string> LeasedTask::Read(v1::ObjectRole role, int64_t index) {
  v1::ReadObjectRequest request;
  *request.mutable_lease() = task_.lease();
  request.set_role(role);
  request.set_index(index);
  std::string contents;
  RETURN_IF_ERROR(Persist([&](const std::stop_token& abandon) {
    contents.clear();
    CallContext context(abandon);
    const auto reader = stub_.ReadObject(&context, request);
    for (v1::ReadObjectResponse piece; reader->Read(&piece); ++activity_) contents += piece.data();
    return reader->Finish();
  }));
  return contents;
}

absl::Status LeasedTask::Write(v1::ObjectRole role, std::string_view contents) {
  return Persist([&](const std::stop_token& abandon) {
    CallContext context(abandon);
    v1::WriteObjectResponse response;
    const auto writer = stub_.WriteObject(&context, &response);
    v1::WriteObjectRequest piece;
    *piece.mutable_lease() = task_.lease();
    piece.set_role(role);
    piece.set_size_bytes(std::ssize(contents));
    for (std::string_view rest = contents; writer->Write(piece) && !rest.empty(); ++activity_) {
      piece.Clear();
      piece.set_data(rest.substr(0, kPieceBytes));
      rest.remove_prefix(piece.data().size());
    }
    writer->WritesDone();
    return writer->Finish();
  });
}

absl::Status LeasedTask::CommitRows(int64_t row_offset, int64_t row_count, std::string chunk) {
  v1::CommitRowsRequest request;
  *request.mutable_lease() = task_.lease();
  request.set_row_offset(row_offset);
  request.set_row_count(row_count);
  request.set_chunk(std::move(chunk));
  RETURN_IF_ERROR(Persist([&](const std::stop_token& abandon) {
    CallContext context(abandon, kCommitTimeout);
    v1::CommitRowsResponse response;
    return stub_.CommitRows(&context, request, &response);
  }));
  TaskMetrics::AddRows(row_count);
  return absl::OkStatus();
}

void LeasedTask::SetProgress(const v1::Progress& progress) {
  TaskMetrics::SetProgress(progress);
  const absl::MutexLock lock(mutex_);
  progress_ = progress;
}

void LeasedTask::AddValidation(const v1::Validation& validation) {
  const absl::MutexLock lock(mutex_);
  unsent_.push_back(validation);
}

absl::Status LeasedTask::Tick() {
  activity_.fetch_add(1, std::memory_order_relaxed);
  return Interruption();
}

std::string LeasedTask::Finish(const absl::StatusOr<v1::TaskSuccess>& result) {
  const absl::Status sent = SendOutcome(result);
  // A result that the server refuses is a failure that the job's owner should hear of.
  if (result.ok() && !sent.ok() && !abandon_.stop_requested()) return Finish(sent);
  if (!sent.ok()) return "lost";
  if (result.ok()) return "succeeded";
  return IsHandedBack(result.status()) ? "released" : "failed";
}

bool LeasedTask::IsHandedBack(const absl::Status& result) const {
  return absl::IsCancelled(result) && shutdown_.stop_requested();
}

absl::Status LeasedTask::SendOutcome(const absl::StatusOr<v1::TaskSuccess>& result) {
  const auto has_unsent = [this] {
    const absl::MutexLock lock(mutex_);
    return !unsent_.empty();
  };
  if (has_unsent()) {
    Persist([this](const std::stop_token& abandon) { return Beat(abandon); }).IgnoreError();
  }

  v1::FinishTaskRequest request;
  *request.mutable_lease() = task_.lease();
  if (result.ok()) {
    *request.mutable_success() = *result;
  } else if (IsHandedBack(result.status())) {
    request.mutable_release();
  } else {
    *request.mutable_failure() = ToFailure(result.status());
  }
  return Persist([&](const std::stop_token& /*abandon*/) {
    // Not cancelled with the task: the lease ends by this very call, and a heartbeat may hear
    // first.
    CallContext context(std::stop_token(), kShortTimeout);
    v1::FinishTaskResponse response;
    return stub_.FinishTask(&context, request, &response);
  });
}

absl::Status LeasedTask::Persist(Attempt attempt) {
  const std::stop_token abandon = abandon_.get_token();
  const steady_clock::time_point start = steady_clock::now();
  for (milliseconds pause = kRetryPause; !abandon.stop_requested();
       pause = std::min(pause * 3 / 2, kLongestPause)) {
    absl::Status status = Heed(attempt(abandon));
    // Waiting for the service is no stall of the task's.
    ++activity_;
    const bool may_find_room = absl::IsResourceExhausted(status) && !shutdown_.stop_requested() &&
                               steady_clock::now() - start < kFullDiskPatience;
    if (!IsOutage(status) && !may_find_room) return status;
    Pause(abandon, pause);
  }
  return Interruption();
}

absl::Status LeasedTask::Heed(const grpc::Status& answer) {
  absl::Status status = FromGrpc(answer);
  if (absl::IsAborted(status)) {
    lease_lost_ = true;
    abandon_.request_stop();
  } else if (IsOutage(status) && shutdown_.stop_requested()) {
    const absl::MutexLock lock(mutex_);
    give_up_time_ = std::min(give_up_time_, steady_clock::now() + kShutdownPatience);
    if (steady_clock::now() >= give_up_time_) abandon_.request_stop();
  }
  return status;
}

absl::Status LeasedTask::Interruption() const {
  if (lease_lost_) return absl::AbortedError("the lease has expired, or the job was cancelled");
  if (shutdown_.stop_requested()) return absl::CancelledError("the worker is shutting down");
  return absl::OkStatus();
}

grpc::Status LeasedTask::Beat(const std::stop_token& cancel) {
  const absl::MutexLock one_at_a_time(beat_mutex_);
  v1::HeartbeatRequest request;
  *request.mutable_lease() = task_.lease();
  request.set_activity(activity_);
  {
    const absl::MutexLock lock(mutex_);
    *request.mutable_progress() = progress_;
    request.mutable_validations()->Assign(unsent_.begin(), unsent_.end());
  }
  CallContext context(cancel, kShortTimeout);
  v1::HeartbeatResponse response;
  grpc::Status status = stub_.Heartbeat(&context, request, &response);
  if (status.ok()) {
    const absl::MutexLock lock(mutex_);
    unsent_.erase(unsent_.begin(), unsent_.begin() + request.validations_size());
  }
  return status;
}

void LeasedTask::KeepAlive(const std::stop_token& done) {
  const milliseconds lease(
      google::protobuf::util::TimeUtil::DurationToMilliseconds(task_.lease_duration()));
  // Heartbeats carry progress, so they come often, unless a long lease asks for less traffic.
  const milliseconds interval =
      std::max(std::clamp(lease / 5, milliseconds(10), kBeatInterval), lease / 20);
  while (Pause(done, interval) && !abandon_.stop_requested()) Heed(Beat(done)).IgnoreError();
}

}  // namespace tabgen
