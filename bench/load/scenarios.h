// What the load benchmark does. Each scenario takes a new installation, and prints its figures.
#pragma once

#include <limits>
#include <string_view>

#include "bench/load/installation.h"

namespace tabgen {

class Figures {
 public:
  // Prints a figure, which should be under `limit`.
  void Add(std::string_view name, double value,
           double limit = std::numeric_limits<double>::infinity());
  bool all_within_limits() const { return all_within_limits_; }

 private:
  bool all_within_limits_ = true;
};

// GetJob's latency and the server's memory, beside 200 streams and 10,000 queued jobs. A quarter
// of the streams stall, or all but one.
void Crowd(Installation& service, Figures& figures);
void StalledCrowd(Installation& service, Figures& figures);

// The server's memory early and late in an upload of 2 GiB, and in a stream of 50 million rows.
void LongUpload(Installation& service, Figures& figures);
void LongStream(Installation& service, Figures& figures);

// The CPU time of each call that 1,000 busy workers make.
void CallCosts(Installation& service, Figures& figures);

// The memory and the CPU time that 1,000 idle workers take.
void IdleWorkers(Installation& service, Figures& figures);

}  // namespace tabgen
