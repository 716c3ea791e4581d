#include "client/cli/spec/spec_file.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "utf8_validity.h"

#include "client/cli/spec/yaml_reader.h"
#include "client/library/input_file.h"
#include "core/status_macros.h"

namespace tabgen {

absl::StatusOr<v1::JobSpec> ReadSpecFile(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadWholeFile(path));
  v1::JobSpec spec;
  if (const absl::Status status = ReadYaml(text, spec); !status.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(path.string(), ", ", status.message()));
  }
  if (spec.profile().has_table() + spec.train().has_table() + spec.evaluate().has_table() > 1) {
    return absl::InvalidArgumentError(absl::StrCat(
        path.string(), " has a table in several stages; keep one, which serves them all"));
  }
  v1::TableSpec& table = *spec.mutable_train()->mutable_table();
  table.MergeFrom(spec.profile().table());
  table.MergeFrom(spec.evaluate().table());
  if (spec.has_evaluate()) spec.mutable_evaluate()->clear_table();

  for (v1::Constraint& constraint : *table.mutable_constraints()) {
    const std::string& file = constraint.polygon().geojson_file();
    if (!file.empty()) constraint.mutable_polygon()->set_geojson_file(path.parent_path() / file);
  }
  return spec;
}

absl::Status ReadGeoJsonFiles(v1::TableSpec& table) {
  for (v1::Constraint& constraint : *table.mutable_constraints()) {
    if (constraint.polygon().geojson_file().empty()) continue;
    v1::PolygonRule& rule = *constraint.mutable_polygon();
    ASSIGN_OR_RETURN(*rule.mutable_geojson(), ReadWholeFile(rule.geojson_file()));
    if (!utf8_range::IsStructurallyValid(rule.geojson())) {
      return absl::InvalidArgumentError(
          absl::StrCat(rule.geojson_file(), " is not UTF-8 text; geojson_file takes GeoJSON"));
    }
    rule.clear_geojson_file();
  }
  return absl::OkStatus();
}

v1::ColumnSpec& ColumnNamed(v1::TableSpec& table, std::string_view name) {
  auto& columns = *table.mutable_columns();
  const auto found = std::ranges::find(columns, name, &v1::ColumnSpec::name);
  v1::ColumnSpec& column = found == columns.end() ? *columns.Add() : *found;
  column.set_name(name);
  return column;
}

}  // namespace tabgen
