// Keeps the enforced dependencies few.
#pragma once

#include <span>

#include "worker/profile/fd/dependency.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

// Clears `enforced` on dependencies that the other enforced ones imply, so that keeping the rest
// keeps them all. Where there is a choice, earlier ones stay.
void ReleaseImplied(std::span<WeighedDependency> dependencies, WorkMeter& meter);

}  // namespace tabgen
