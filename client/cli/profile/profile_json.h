// A profile for programs.
#pragma once

#include <ostream>
#include <vector>

#include "tabgen/v1/profile.pb.h"

namespace tabgen {

// One JSON object. `dependencies` are all of them, of which the profile has only the first.
void PrintProfileJson(const v1::Profile& profile, const std::vector<v1::Dependency>& dependencies,
                      std::ostream& out);

}  // namespace tabgen
