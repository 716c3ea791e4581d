// A profile for a terminal.
#pragma once

#include <ostream>
#include <string>

#include "tabgen/v1/profile.pb.h"

namespace tabgen {

// The columns, the strongest dependencies, the facts and the generation order.
void PrintProfile(const v1::Profile& profile, std::ostream& out);

// Such as `a, b -> c`, as a spec's `disabled_facts` name it.
std::string DependencyName(const v1::Dependency& dependency);

}  // namespace tabgen
