// Exact discovery of minimal functional dependencies.
#pragma once

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "worker/profile/fd/partition.h"
#include "worker/profile/fd/relation.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

// Receives a dependency, and the partition by its left side, whose columns come in no set order.
// Neither outlives the call.
using DependencyVisitor =
    absl::FunctionRef<void(std::span<const int> lhs, int rhs, const Partition& partition)>;

// Visits each minimal dependency once, and returns whether it found them all. Those with at most
// one column on the left are always found. The rest, small left sides first, may take `budget`
// units of work, which includes what `visit` spends. Fails only with the meter's error.
absl::StatusOr<bool> DiscoverDependencies(const Relation& relation, int64_t budget,
                                          WorkMeter& meter, DependencyVisitor visit);

}  // namespace tabgen
