// A group of callers who share their resources, and what the operator allows them.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace tabgen {

struct Quota {
  static constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

  // Of datasets, models, checkpoints, reports and rows together.
  int64_t stored_bytes = kUnlimited;
  int64_t rows_per_job = kUnlimited;
  // Further jobs wait in the queue.
  int64_t running_jobs = kUnlimited;
  // Queued or running. Beyond this and the next, callers are told to come back later.
  int64_t unfinished_jobs = 20'000;
  // On one server at a time.
  int64_t open_calls = 500;
};

struct Tenant {
  std::string name;
  // Its share of the workers, against that of the other tenants whose jobs are waiting.
  double weight = 1;
  Quota quota;
  // How long a job is kept after it has ended, with its rows and its report.
  absl::Duration result_lifetime = absl::Hours(30 * 24);
  // The names that a spec may give as its base model. A `*` at the end stands for any rest.
  std::vector<std::string> base_models;
  // Whether it may import models, and upload base models.
  bool may_upload_models = false;
  // `s3://BUCKET/PREFIX`, with any parameters that the server needs to reach it.
  std::vector<std::string> readable_buckets;
  std::vector<std::string> writable_buckets;
};

}  // namespace tabgen
