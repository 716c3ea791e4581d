// Reads YAML, and thus JSON, into a message.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace tabgen {

// Keys are the fields' names, also in JSON's camel case, and values are as SetField reads them. One
// value may stand for a list of one. An error begins with its line, as in `line 3: `.
absl::Status ReadYaml(std::string_view text, google::protobuf::Message& message);

}  // namespace tabgen
