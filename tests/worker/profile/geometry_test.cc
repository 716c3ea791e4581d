#include <cmath>
#include <numbers>
#include <string>

#include "absl/strings/str_cat.h"

#include "tests/status_testing.h"
#include "tests/worker/generated_table.h"
#include "worker/profile/geometry/area.h"
#include "worker/profile/geometry/region.h"

namespace tabgen {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(AreaTest, HasItsBordersAndIslandsButNotItsHoles) {
  const std::vector<Polygon> polygons = {
      {{{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}}, {{1, 1}, {1, 3}, {3, 3}, {3, 1}}},
      {{{3.5, 3}, {9, 3}, {9, 8}}}};
  const Area area(polygons);
  for (const Point point : {Point{0, 0}, {4, 2}, {0, 4}, {2, 4}, {1, 2}, {3.9, 3.1}, {9, 8}}) {
    EXPECT_TRUE(area.Contains(point)) << point.x << " " << point.y;
  }
  for (const Point point : {Point{2, 2}, {-0.1, 2}, {4.1, 2}, {5, 7}, {9.1, 4}, {1e300, 0}}) {
    EXPECT_FALSE(area.Contains(point)) << point.x << " " << point.y;
  }
}

TEST(AreaTest, FollowsAnOutlineOfManyCorners) {
  const auto radius = [](double angle) { return 2 + std::sin(9 * angle); };
  std::vector<Polygon> flower = {{{}}};
  for (int i = 0; i < 3000; ++i) {
    const double angle = 2 * std::numbers::pi * i / 3000;
    flower[0][0].push_back({radius(angle) * std::cos(angle), radius(angle) * std::sin(angle)});
  }
  const Area area(flower);
  Dice dice(1);
  for (int i = 0; i < 3000; ++i) {
    const Point point = {dice(7000) / 1000.0 - 3.5, dice(7000) / 1000.0 - 3.5};
    const double beyond = std::hypot(point.x, point.y) - radius(std::atan2(point.y, point.x));
    if (std::abs(beyond) < 0.001) continue;
    ASSERT_EQ(area.Contains(point), beyond < 0) << point.x << " " << point.y;
  }
}

TEST(RegionTest, CoversMostNewPointsAndIsNotFittedToAScatteredFew) {
  Dice dice(1);
  const Table table =
      GenerateTable("x,y", 1012, [&](int) { return std::vector{dice(9999), dice(9999)}; });
  v1::Column numbers;
  numbers.set_type(v1::COLUMN_TYPE_INTEGER);
  std::vector<int32_t> groups(1000, 0);
  groups.resize(1012, 1);
  const std::vector<v1::Region> regions =
      FitRegions({table.columns[0], numbers}, {table.columns[1], numbers}, groups);
  ASSERT_EQ(regions.size(), 1);
  int covered = 0;
  for (int i = 0; i < 1000; ++i)
    covered += Covers(regions[0], {dice(9999) * 1.0, dice(9999) * 1.0});
  EXPECT_GT(covered, 900);
}

TEST(GeoJsonTest, ReadsPolygonsAndPropertiesAndSkipsOtherGeometries) {
  ASSERT_OK_AND_ASSIGN(const std::vector<Feature> features, ParseGeoJson("\uFEFF"
                                                                         R"({
    "type": "FeatureCollection", "features": [
      {"type": "Feature", "properties": null, "geometry": null},
      {"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 2]}},
      {"type": "Feature", "id": 7, "properties": {"name": "Isles", "tags": [1]},
       "geometry": {"type": "MultiPolygon", "coordinates": [
         [[[0, 0, 12], [1, 0, 12], [1, 1, 12], [0, 0, 12]]], [[[5, 5], [6, 5], [6, 6.5]]]]}}]})"));
  ASSERT_EQ(features.size(), 1);
  EXPECT_THAT(features[0].properties, ElementsAre(Pair("id", "7"), Pair("name", "Isles")));
  ASSERT_EQ(features[0].polygons.size(), 2);
  EXPECT_EQ(features[0].polygons[1][0][2], (Point{6, 6.5}));
}

TEST(GeoJsonTest, RefusesWithTheReason) {
  const auto polygon = [](const char* rings) {
    return absl::StrCat(R"({"type": "Polygon", "coordinates": )", rings, "}");
  };
  for (const auto& [text, reason] : std::vector<std::pair<std::string, const char*>>{
           {"{", "not valid JSON"},
           {std::string(100'000, '[') + std::string(100'000, ']'), "no Polygon"},
           {R"({"type": "LineString", "coordinates": [[0, 0], [1, 1]]})", "no Polygon"},
           {polygon("7"), "no list of rings"},
           {polygon("[[0, 0], [1, 0], [1, 1]]"), "three or more positions"},
           {polygon(R"([[[0, 0], [1, "0"], [1, 1]]])"), "[longitude, latitude]"},
           {polygon("[[[0, 0], [1e308, 0], [-1e308, 1]]]"), "[longitude, latitude]"},
           {std::string(17U << 20U, ' '), "16 MiB"}}) {
    EXPECT_THAT(ParseGeoJson(text), FailsWith(absl::StatusCode::kInvalidArgument, reason));
  }
}

}  // namespace
}  // namespace tabgen
