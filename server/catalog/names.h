// Resource names, such as `models/adult`, and the IDs that the server picks.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace tabgen {

// A resource, as the catalogue finds it. Tenants have separate names.
struct Ref {
  std::string tenant;
  std::string name;
};

// 60 random bits, as 12 lower-case letters and digits.
std::string RandomId();

// A name in `collection` with a random ID.
std::string RandomName(std::string_view collection);

// The part of a name after its collection.
std::string_view IdOf(std::string_view name);

// INVALID_ARGUMENT unless `name` is `collection`, a slash and a valid ID.
absl::Status CheckName(std::string_view collection, std::string_view name);

// INVALID_ARGUMENT unless a caller's key, which may be empty, is short and printable.
absl::Status CheckKey(std::string_view field, std::string_view key);

}  // namespace tabgen
