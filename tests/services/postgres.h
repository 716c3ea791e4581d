// A real PostgreSQL server on loopback, for as long as a test needs it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tests/e2e/process.h"
#include "tests/services/host.h"

namespace tabgen {

// Throws if it cannot start. It dies with the thread that started it.
class Postgres {
 public:
  // Keeps its files in `folder`, which must exist. Flushing them matters only to a measurement: no
  // test cuts the power.
  explicit Postgres(std::filesystem::path folder, bool flush = false);
  Postgres(const Postgres&) = delete;
  Postgres& operator=(const Postgres&) = delete;
  ~Postgres() { Crash(); }

  // The URL of a new, empty schema.
  std::string NewUrl();

  // Stops at once, and loses what it has not yet written to its log.
  void Crash();
  // Starts again after Crash, and returns when it takes connections.
  void Start();

  // The server and its children.
  std::vector<pid_t> Processes() const;

 private:
  std::string Url() const;

  const std::filesystem::path folder_;
  const int port_ = UnusedPort();
  const std::string password_;
  // What a command starts with, to run as a user other than root.
  const Arguments as_user_;
  int schemas_ = 0;
  std::optional<Process> server_;
};

}  // namespace tabgen
