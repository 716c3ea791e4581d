// Turns flags into requests. A spec's dataset is left for the caller to fill in.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

#include "client/cli/flags.h"
#include "tabgen/v1/spec.pb.h"
#include "tabgen/v1/table.pb.h"

namespace tabgen {

// `name` is a resource name already, or a bare ID in `collection`.
std::string ResourceName(std::string_view collection, std::string_view name);

v1::ReadOptions ReadOptionsFrom(const Flags& flags);

// The spec file, if there is one, with the flags laid over it.
absl::StatusOr<v1::JobSpec> SubmitSpecFrom(const Flags& flags);
v1::JobSpec SampleSpecFrom(const Flags& flags);
absl::StatusOr<v1::JobSpec> ProfileSpecFrom(const Flags& flags);

}  // namespace tabgen
