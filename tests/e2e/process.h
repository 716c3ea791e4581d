// A program that a test runs.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "tests/temp_folder.h"

namespace tabgen {

using Arguments = std::vector<std::string>;

Arguments operator+(Arguments first, const Arguments& second);

// Polls until `is_true`. Throws after two minutes, which fails the test and says `what` it awaited.
void Await(const std::function<bool()>& is_true, std::string_view what);

struct Outcome {
  // The exit status, or minus the signal that ended the program.
  int status = 0;
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

// Killed with this object, or with the test's process.
class Process {
 public:
  // `terminal`, if given, takes the place of standard error.
  explicit Process(const Arguments& command, const std::filesystem::path& terminal = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  void Signal(int signal) const;
  bool HasEnded();
  Outcome Wait();

  // Standard error so far.
  std::string Log() const { return FileContents(folder_.path() / "err"); }

  // Waits for `prefix` in standard error, and returns the rest of its line.
  std::string AwaitLog(std::string_view prefix);

 private:
  TempFolder folder_;
  pid_t pid_;
  std::optional<int> status_;
};

}  // namespace tabgen
