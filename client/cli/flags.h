// What the command line said.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/channel_options.h"

namespace tabgen {

// A flag that stands for one field of a JobSpec.
struct Setting {
  std::string flag;
  // Such as `train.recipe`.
  std::string path;
  std::string text;
};

// Each command reads its own. An empty string or optional was not given.
struct Flags {
  // Without the token, which no flag holds.
  ChannelOptions channel;
  std::string token_file;
  // The command's jobs, datasets or models, as resource names.
  std::vector<std::string> names;

  // The input table, which for `evaluate` is the real one, or an exported model's folder.
  std::string file;
  std::vector<std::string> synthetic_files;
  std::string holdout_file;

  // How to read tables.
  bool no_header = false;
  std::string separator;
  std::string decimal_mark;
  std::string date_order;
  std::string encoding;

  // The spec, and what is laid over it.
  std::string spec_file;
  std::vector<Setting> settings;
  // Each is COLUMN=TYPE.
  std::vector<std::string> types;
  std::vector<std::string> dropped_columns;
  std::vector<std::string> public_columns;
  std::string model;
  std::optional<int32_t> epochs;
  std::vector<std::string> learning_rates;
  std::optional<int64_t> rows;
  std::optional<uint64_t> seed;
  std::vector<std::string> conditions;
  std::string balance;
  // Each is VALUE=SHARE.
  std::vector<std::string> shares;
  bool draw = false;
  bool evaluate = false;
  std::vector<std::string> metrics;

  // When and where the job runs.
  std::optional<int32_t> priority;
  std::string device;
  int64_t memory_bytes = 0;
  bool detach = false;

  // Output.
  std::string out;
  std::string format;
  std::vector<std::string> reports;
  // Each is as KEY>=NUMBER.
  std::vector<std::string> requirements;
  std::string write_spec;
  bool json = false;
};

}  // namespace tabgen
