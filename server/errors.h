// Errors with the details of Google's error model, which let a program act on them without reading
// their messages. The details travel as the status's payloads.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace tabgen {

// Adds a BadRequest to an error. `field` is a path in the request, such as `spec.sample.rows`.
absl::Status AboutField(std::string_view field, absl::Status status);

// Adds a ResourceInfo to an error.
absl::Status AboutResource(std::string_view name, absl::Status status);

// RESOURCE_EXHAUSTED, with a QuotaFailure. `quota` is the limit's name in the access file.
absl::Status OverQuota(std::string_view tenant, std::string_view quota, int64_t limit,
                       std::string_view remedy);

// Adds a RetryInfo to an error: the same call may succeed after `kRetryLaterDelay`.
absl::Status RetryLater(absl::Status status);
bool SaysRetryLater(const absl::Status& status);
inline constexpr absl::Duration kRetryLaterDelay = absl::Seconds(1);

// A serialised google.rpc.Status, or empty if the error has no details.
std::string EncodeDetails(const absl::Status& status);

}  // namespace tabgen
