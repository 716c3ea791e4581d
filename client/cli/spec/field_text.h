// How a spec's values are written by hand, in a spec file and after a flag alike.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"

namespace tabgen {

// `mlps_and_heads` for EXPERTS_MLPS_AND_HEADS.
std::string EnumWord(const google::protobuf::EnumValueDescriptor& value);

// An enum's words but for `unspecified`, as in `a, b or c`.
std::string EnumWords(const google::protobuf::EnumDescriptor& type);

// Whether a field's value is one text. That of a message is not, unless it is a length of time.
bool IsScalar(const google::protobuf::FieldDescriptor& field);

// Sets a scalar field, or appends to it if it is repeated. The field's type decides what `text`
// means, so `no` and `02116` stay as they are in a string. An error calls the field `label`.
absl::Status SetField(google::protobuf::Message& message,
                      const google::protobuf::FieldDescriptor& field, std::string_view text,
                      std::string_view label);

// The same for the field at a path such as `train.method.experts`, which must exist.
absl::Status SetFieldAt(google::protobuf::Message& message, std::string_view path,
                        std::string_view text, std::string_view label);

// The text that SetField reads as a scalar field's value. `index` is -1 unless it is repeated.
std::string FieldText(const google::protobuf::Message& message,
                      const google::protobuf::FieldDescriptor& field, int index);

}  // namespace tabgen
