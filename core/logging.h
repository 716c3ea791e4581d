// The log format that the server and the workers share.
#pragma once

#include <string>

namespace tabgen {

// Sends spdlog's default logger to standard error, with `program` on every line. The level comes
// from SPDLOG_LEVEL, and is `info` otherwise.
void StartLogging(const std::string& program);

}  // namespace tabgen
