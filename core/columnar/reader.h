// Reads Parquet and Arrow IPC files.
#pragma once

#include <string>

#include "absl/status/statusor.h"

#include "core/nested/place.h"
#include "core/read_limits.h"
#include "tabgen/v1/storage.pb.h"

namespace tabgen {

// Fills `records`, and returns the schema for TableStorage.
absl::StatusOr<std::string> ReadColumnar(std::string bytes, v1::FileFormat format,
                                         const ReadLimits& limits, Place& records);

}  // namespace tabgen
