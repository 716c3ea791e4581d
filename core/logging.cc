#include "core/logging.h"

#include <unistd.h>

#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "nlohmann/json.hpp"
#include "spdlog/cfg/env.h"
#include "spdlog/sinks/stdout_sinks.h"
#include "spdlog/spdlog.h"

namespace tabgen {
namespace {

thread_local std::vector<LogField> thread_fields;

std::string Text(spdlog::string_view_t text) { return {text.data(), text.size()}; }

std::string TimeOf(const spdlog::details::log_msg& line) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromChrono(line.time), absl::UTCTimeZone());
}

std::string LevelOf(const spdlog::details::log_msg& line) {
  return Text(spdlog::level::to_string_view(line.level));
}

std::string AsText(const spdlog::details::log_msg& line) {
  std::string text = absl::StrCat(TimeOf(line), " ", LevelOf(line), " ", Text(line.logger_name),
                                  "[", getpid(), "] ");
  for (const auto& [name, value] : thread_fields) absl::StrAppend(&text, name, "=", value, " ");
  return text + Text(line.payload);
}

std::string AsJson(const spdlog::details::log_msg& line) {
  nlohmann::json object = {{"time", TimeOf(line)},
                           {"level", LevelOf(line)},
                           {"program", Text(line.logger_name)},
                           {"pid", getpid()},
                           {"message", Text(line.payload)}};
  for (const auto& [name, value] : thread_fields) object[name] = value;
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

class Formatter final : public spdlog::formatter {
 public:
  explicit Formatter(bool json) : json_(json) {}

  void format(const spdlog::details::log_msg& line, spdlog::memory_buf_t& out) override {
    const std::string text = (json_ ? AsJson(line) : AsText(line)) + "\n";
    out.append(text.data(), text.data() + text.size());
  }

  std::unique_ptr<spdlog::formatter> clone() const override {
    return std::make_unique<Formatter>(json_);
  }

 private:
  bool json_;
};

}  // namespace

void StartLogging(const std::string& program, std::string_view format) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt(program));
  spdlog::set_formatter(std::make_unique<Formatter>(format == "json"));
  spdlog::cfg::load_env_levels();
}

LogFields::LogFields(std::initializer_list<LogField> fields) : outer_count_(thread_fields.size()) {
  thread_fields.insert(thread_fields.end(), fields);
}

LogFields::~LogFields() { thread_fields.resize(outer_count_); }

}  // namespace tabgen
