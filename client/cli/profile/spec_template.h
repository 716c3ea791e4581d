// The spec that `profile --write-spec` writes for the user to edit.
#pragma once

#include <string>

#include "client/cli/flags.h"
#include "tabgen/v1/profile.pb.h"
#include "tabgen/v1/spec.pb.h"

namespace tabgen {

// `spec` as YAML, with each of the profile's columns and its type, and with the other options as
// comments.
std::string SpecTemplate(v1::JobSpec spec, const v1::Profile& profile, const Flags& flags);

// The arguments that submit the profiled file with that spec. How to read a file is no part of a
// spec, so they repeat the flags that say it.
std::string SubmitArguments(const Flags& flags);

}  // namespace tabgen
