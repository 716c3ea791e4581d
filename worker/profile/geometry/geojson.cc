#include "worker/profile/geometry/geojson.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"

#include "core/status_macros.h"

namespace tabgen {
namespace {

using Json = nlohmann::json;

constexpr size_t kMostMebibytes = 16;
// Keeps the arithmetic on an edge's ends finite.
constexpr double kLargestCoordinate = 1e15;

absl::Status Malformed(std::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat("the GeoJSON ", problem));
}

// Null if `object` is none, or lacks the key.
const Json& Member(const Json& object, const char* key) {
  static const Json null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

absl::StatusOr<Ring> ParseRing(const Json& positions) {
  if (!positions.is_array() || positions.size() < 3) {
    return Malformed("has a ring that is no list of three or more positions");
  }
  const auto is_coordinate = [](const Json& value) {
    return value.is_number() && std::abs(value.get<double>()) <= kLargestCoordinate;
  };
  Ring ring;
  for (const Json& position : positions) {
    if (!position.is_array() || position.size() < 2 || !is_coordinate(position[0]) ||
        !is_coordinate(position[1])) {
      return Malformed("has a position that is not [longitude, latitude]");
    }
    ring.push_back({position[0].get<double>(), position[1].get<double>()});
  }
  return ring;
}

absl::Status AddPolygon(const Json& rings, Feature& feature) {
  if (!rings.is_array()) return Malformed("has a polygon that is no list of rings");
  Polygon polygon;
  for (const Json& ring : rings) {
    ASSIGN_OR_RETURN(polygon.emplace_back(), ParseRing(ring));
  }
  if (!polygon.empty()) feature.polygons.push_back(std::move(polygon));
  return absl::OkStatus();
}

absl::Status AddGeometry(const Json& geometry, Feature& feature) {
  const Json& type = Member(geometry, "type");
  const Json& coordinates = Member(geometry, "coordinates");
  if (type == "Polygon") return AddPolygon(coordinates, feature);
  if (type != "MultiPolygon") return absl::OkStatus();
  if (!coordinates.is_array()) return Malformed("has a MultiPolygon that is no list of polygons");
  for (const Json& rings : coordinates) RETURN_IF_ERROR(AddPolygon(rings, feature));
  return absl::OkStatus();
}

void SetProperty(const std::string& name, const Json& value, Feature& feature) {
  if (value.is_string()) feature.properties[name] = value.get<std::string>();
  if (value.is_number() || value.is_boolean()) feature.properties[name] = value.dump();
}

// `object` may also be a bare geometry.
absl::Status AddFeature(const Json& object, std::vector<Feature>& features) {
  Feature feature;
  const bool is_bare = Member(object, "type") != "Feature";
  RETURN_IF_ERROR(AddGeometry(is_bare ? object : Member(object, "geometry"), feature));
  if (const Json& properties = Member(object, "properties"); properties.is_object()) {
    for (const auto& [name, value] : properties.items()) SetProperty(name, value, feature);
  }
  SetProperty("id", Member(object, "id"), feature);
  if (!feature.polygons.empty()) features.push_back(std::move(feature));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Feature>> ParseGeoJson(std::string_view text) {
  if (text.size() > kMostMebibytes << 20U) {
    return Malformed(absl::StrCat("is over ", kMostMebibytes, " MiB; simplify its polygons"));
  }
  const Json root = Json::parse(text, /*cb=*/nullptr, /*allow_exceptions=*/false);
  if (root.is_discarded()) return Malformed("is not valid JSON");
  std::vector<Feature> features;
  if (const Json& collection = Member(root, "features"); collection.is_array()) {
    for (const Json& feature : collection) RETURN_IF_ERROR(AddFeature(feature, features));
  } else {
    RETURN_IF_ERROR(AddFeature(root, features));
  }
  if (features.empty()) return Malformed("has no Polygon and no MultiPolygon");
  return features;
}

}  // namespace tabgen
