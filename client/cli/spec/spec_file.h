// A job spec on disk.
#pragma once

#include <filesystem>
#include <string_view>

#include "absl/status/statusor.h"

#include "tabgen/v1/spec.pb.h"

namespace tabgen {

// Reads YAML or JSON. One file serves all commands, so its `table` ends up in `train`, whichever
// stage had it. The paths of GeoJSON files become relative to the working directory.
absl::StatusOr<v1::JobSpec> ReadSpecFile(const std::filesystem::path& path);

// Replaces each `geojson_file` by the file's text.
absl::Status ReadGeoJsonFiles(v1::TableSpec& table);

// The overrides for a column, which are added if there are none yet.
v1::ColumnSpec& ColumnNamed(v1::TableSpec& table, std::string_view name);

}  // namespace tabgen
