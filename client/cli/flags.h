// What the command line said.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tabgen {

// Each command reads its own. An empty string or optional was not given.
struct Flags {
  std::string server;
  // The command's jobs, datasets or models, as resource names.
  std::vector<std::string> names;

  // The input table, and how to read it.
  std::string file;
  bool no_header = false;
  std::string separator;
  std::string decimal_mark;
  // Each is COLUMN=TYPE.
  std::vector<std::string> types;

  // Training.
  std::string spec_file;
  std::string recipe;
  std::string base_model;
  std::string model;
  std::string max_time;
  std::optional<int32_t> epochs;

  // Sampling and output.
  std::optional<int64_t> rows;
  std::optional<uint64_t> seed;
  std::string out;
  bool detach = false;
  bool json = false;
};

}  // namespace tabgen
