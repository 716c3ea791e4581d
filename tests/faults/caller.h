// What one user does while things go wrong: upload a file, queue a job, and stream its rows.
#pragma once

#include <cstdint>
#include <stop_token>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "client/library/client.h"
#include "tests/faults/balancer.h"

namespace tabgen {

struct Errand {
  // Gives the file's bytes, and seeds the sample.
  uint64_t seed = 0;
  int64_t rows = 0;
  // Whether to break all connections in the middle of the transfer.
  bool drops_upload = false;
  bool drops_stream = false;
  // The job is queued, but the caller does not hear of it.
  bool loses_reply = false;
  // See kFreezingSeed.
  bool freezes_worker = false;
};

struct Receipt {
  Errand errand;
  // As FakeDigest has it.
  uint32_t digest = 0;
  // What the service acknowledged.
  std::string dataset;
  std::string job;
  // As CSV.
  absl::StatusOr<std::string> rows;
};

// Fails only if the file or the job was never acknowledged.
absl::StatusOr<Receipt> RunErrand(const Errand& errand, Balancer& balancer,
                                  const std::stop_token& stop);

// All of a job's rows, as CSV. `after_first` is called once, after the first message.
absl::StatusOr<std::string> FetchRows(Client& client, const std::string& job,
                                      absl::FunctionRef<void()> after_first);

}  // namespace tabgen
