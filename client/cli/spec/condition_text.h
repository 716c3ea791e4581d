// What follows `--where` and `--share`.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"

#include "tabgen/v1/spec.pb.h"

namespace tabgen {

// Reads one of:
//
//   COLUMN=VALUE         COLUMN!=VALUE
//   COLUMN in (A, B)     COLUMN not in (A, B)
//   COLUMN<X             and the same with <=, > and >=
//   X<=COLUMN<Y          with < or <= in both places, or with > or >=
//
// The first operator counts, and all that follows `=` or `!=` is one value, so `income=>50K` is an
// equality. Spaces round a name or a value are dropped. Either may stand in double quotes, with
// `""` for a quote, as a name with an operator and a set's value with a comma must.
absl::StatusOr<v1::Condition> ParseCondition(std::string_view text);

// Reads VALUE=SHARE, where the last `=` counts and the share is as `0.3` or `30%`.
absl::StatusOr<v1::Balance::Share> ParseShare(std::string_view text);

}  // namespace tabgen
