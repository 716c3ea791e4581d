// What this process has counted since it started. Like the log, there is one for the process.
// All functions are thread-safe, and every label comes from a fixed set.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/time/time.h"

namespace prometheus {
class Collectable;
}

namespace tabgen {

void CountRpc(const std::string& method, const std::string& code, absl::Duration latency);
void CountJobEnd(const std::string& outcome);
void CountLeaseExpiry(const std::string& cause);
void CountCommittedRows(int64_t rows);

std::shared_ptr<prometheus::Collectable> ProcessMetrics();

}  // namespace tabgen
