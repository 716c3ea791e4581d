// Reads JSON Lines, or a JSON array of records.
#pragma once

#include <string>

#include "absl/status/status.h"

#include "core/nested/place.h"
#include "core/read_limits.h"
#include "tabgen/v1/storage.pb.h"

namespace tabgen {

// Fills `records` from UTF-8 text. A JSON file may also be one object with one array of records in
// it, as GeoJSON is.
absl::Status ReadJson(std::string text, v1::FileFormat format, const ReadLimits& limits,
                      Place& records);

}  // namespace tabgen
