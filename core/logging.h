// The log that the server and the workers share.
//
// No line may hold a token or a cell. An error's message can quote either, so of an error that
// comes from a caller's input, log only the code.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

namespace tabgen {

// Sends spdlog's default logger to standard error, with `program` on every line. `format` is `json`
// for one object a line, or `text`. The level comes from SPDLOG_LEVEL, and is `info` otherwise.
void StartLogging(const std::string& program, std::string_view format);

struct LogField {
  std::string name;
  std::string value;
};

// While it lives, every line that this thread logs carries these fields.
class LogFields {
 public:
  LogFields(std::initializer_list<LogField> fields);
  LogFields(const LogFields&) = delete;
  LogFields& operator=(const LogFields&) = delete;
  ~LogFields();

 private:
  size_t outer_count_;
};

}  // namespace tabgen
