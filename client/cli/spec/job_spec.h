// Turns flags, laid over the spec file if there is one, into requests. Their datasets are left for
// the caller to fill in.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

#include "client/cli/flags.h"
#include "tabgen/v1/spec.pb.h"
#include "tabgen/v1/storage.pb.h"

namespace tabgen {

// `name` is a resource name already, or a bare ID in `collection`.
std::string ResourceName(std::string_view collection, std::string_view name);

// The model that a job trains or uses. Empty if there is none.
const std::string& ModelOf(const v1::JobSpec& spec);

v1::ReadOptions ReadOptionsFrom(const Flags& flags);

// The stages of a `submit`, as they are written: GeoJSON files are not read yet.
absl::StatusOr<v1::JobSpec> WrittenSpecFrom(const Flags& flags);
// Profiles the table that `written` would train on.
absl::StatusOr<v1::JobSpec> ProfileSpecFor(const v1::JobSpec& written);

absl::StatusOr<v1::JobSpec> SubmitSpecFrom(const Flags& flags);
absl::StatusOr<v1::JobSpec> SampleSpecFrom(const Flags& flags);
absl::StatusOr<v1::JobSpec> EvaluateSpecFrom(const Flags& flags);
v1::JobSpec ImputeSpecFrom(const Flags& flags);

}  // namespace tabgen
