// What the server counts. All functions are thread-safe, and every label comes from a fixed set.
#pragma once

#include <cstdint>
#include <string>

#include "absl/time/time.h"

namespace prometheus {
class Registry;
}

namespace tabgen {

namespace sql {
class Database;
}

// Starts the counters at zero, so that a rate sees the first event.
void DeclareMetrics();

void CountRpc(const std::string& method, const std::string& code, absl::Duration latency);
void CountClaim(const std::string& kind, absl::Duration wait);
void CountJobEnd(const std::string& outcome);
void CountLeaseExpiry(const std::string& cause);
void CountCommittedRows(int64_t rows);

// Asks the database, so that the numbers are right whichever server did the work.
void AddQueueMetrics(sql::Database& database, prometheus::Registry& registry);

}  // namespace tabgen
