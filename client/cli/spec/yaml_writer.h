// Writes a message as YAML that is meant to be edited.
#pragma once

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "google/protobuf/message.h"

namespace tabgen {

// Both are keyed by paths, such as `train.recipe`, or `train.table.columns.0` for an item.
struct YamlComments {
  // A remark that ends an item's line.
  absl::flat_hash_map<std::string, std::string> remarks;
  // Lines that show how to set a field. They stand in its place if it is unset, commented out.
  absl::flat_hash_map<std::string, std::string> examples;
};

// `text` as a YAML scalar, with quotes unless it is a plain word or number.
std::string YamlScalar(std::string_view text);

// Each of a list's items takes one line. ReadYaml reads the result as the same message.
std::string WriteYaml(const google::protobuf::Message& message, const YamlComments& comments);

}  // namespace tabgen
