// One search for each kind of fact. A new kind is a file here, and a line in find_facts.cc.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tabgen/v1/fact.pb.h"
#include "worker/profile/column_view.h"
#include "worker/profile/work_meter.h"

namespace tabgen {

using Columns = std::span<const ColumnView* const>;

// Each returns the facts that chance does not explain, the best first. Each stops looking when the
// meter reaches `limit`.
std::vector<v1::Fact> FindFormulas(Columns columns, WorkMeter& meter, int64_t limit);
std::vector<v1::Fact> FindGaps(Columns columns, WorkMeter& meter, int64_t limit);
std::vector<v1::Fact> FindSupports(Columns columns, WorkMeter& meter, int64_t limit);
std::vector<v1::Fact> FindBands(Columns columns, WorkMeter& meter, int64_t limit);
std::vector<v1::Fact> FindInequalities(Columns columns, WorkMeter& meter, int64_t limit);
std::vector<v1::Fact> FindImplications(Columns columns, WorkMeter& meter, int64_t limit);
std::vector<v1::Fact> FindCalendars(Columns columns, WorkMeter& meter, int64_t limit);

inline v1::Fact NewFact(const std::string& name, Columns columns) {
  v1::Fact fact;
  fact.set_name(name);
  for (const ColumnView* column : columns) fact.add_columns(column->name());
  return fact;
}

// The evidence, in nats, that sets a fact apart from the luckiest of `candidates` tries.
inline double RequiredEvidence(double candidates) { return 10 + std::log1p(candidates); }

}  // namespace tabgen
