// What to say about a key that a message does not have.
#pragma once

#include <string>
#include <string_view>

#include "google/protobuf/descriptor.h"

namespace tabgen {

// Names the key of `type` that was probably meant, or else the place under `root` where `key`
// belongs, or else all of the keys of `type`.
std::string AdviseOnKey(std::string_view key, const google::protobuf::Descriptor& type,
                        const google::protobuf::Descriptor& root);

}  // namespace tabgen
