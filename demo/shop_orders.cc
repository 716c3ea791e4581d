#include "demo/shop_orders.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/time/civil_time.h"

namespace tabgen {
namespace {

constexpr int64_t kFirstOrder = 4001;

struct City {
  std::string_view name;
  std::string_view region;
  double days_away;
  double popularity;
};

struct Product {
  std::string_view name;
  std::string_view category;
  double price;
  double popularity;
};

constexpr auto kCities = std::to_array<City>({
    {"Amsterdam", "West", 1.0, 9},
    {"Brussels", "West", 1.2, 6},
    {"Paris", "West", 1.6, 14},
    {"Berlin", "Central", 1.8, 12},
    {"Prague", "Central", 2.4, 5},
    {"Vienna", "Central", 2.5, 6},
    {"Copenhagen", "North", 2.8, 4},
    {"Oslo", "North", 3.8, 3},
    {"Stockholm", "North", 3.6, 5},
    {"Lisbon", "South", 4.8, 3},
    {"Madrid", "South", 4.0, 8},
    {"Rome", "South", 4.2, 7},
});

constexpr auto kProducts = std::to_array<Product>({
    {"Headphones", "Electronics", 89.00, 8},
    {"Keyboard", "Electronics", 59.00, 6},
    {"Monitor", "Electronics", 249.00, 3},
    {"USB cable", "Electronics", 8.50, 12},
    {"Coffee beans", "Groceries", 14.90, 14},
    {"Green tea", "Groceries", 6.40, 8},
    {"Olive oil", "Groceries", 11.20, 7},
    {"Desk lamp", "Home", 39.00, 5},
    {"Frying pan", "Home", 45.50, 4},
    {"Towel", "Home", 12.90, 7},
    {"Backpack", "Outdoors", 74.00, 5},
    {"Tent", "Outdoors", 189.00, 2},
    {"Water bottle", "Outdoors", 17.50, 8},
});

constexpr auto kFirstNames = std::to_array<std::string_view>(
    {"anna", "ben", "clara", "david", "emma", "felix", "greta", "hugo", "ines", "jonas", "maria"});
constexpr auto kLastNames = std::to_array<std::string_view>(
    {"berg", "costa", "dubois", "garcia", "jansen", "meyer", "novak", "olsen", "rossi", "silva"});
constexpr auto kDomains =
    std::to_array<std::string_view>({"example.com", "example.net", "example.org"});

// How busy the shop is on each weekday from Monday, and in each hour.
constexpr std::array kWeekdays = {3, 3, 3, 3, 4, 8, 7};
constexpr std::array kHours = {1, 0, 0, 0, 0, 0, 1, 2,  3,  4,  4, 5,
                               7, 6, 4, 4, 5, 6, 8, 10, 12, 10, 6, 3};

std::string InventEmail(std::mt19937_64& random) {
  const auto pick = [&](const auto& words) { return words[random() % words.size()]; };
  const std::string_view first = pick(kFirstNames);
  const std::string_view last = pick(kLastNames);
  const uint64_t number = random() % 1000;
  return absl::StrFormat("%s.%s%d@%s", first, last, number, pick(kDomains));
}

// A minute in the 52 weeks from a Monday.
absl::CivilMinute InventTime(std::mt19937_64& random) {
  absl::CivilDay day(2024, 1, 1);
  day += 7 * static_cast<int>(random() % 52);
  day += std::discrete_distribution(kWeekdays.begin(), kWeekdays.end())(random);
  const int hour = std::discrete_distribution(kHours.begin(), kHours.end())(random);
  return absl::CivilMinute(day) + (60 * hour + static_cast<int>(random() % 60));
}

std::discrete_distribution<size_t> ByPopularity(const auto& choices) {
  std::vector<double> weights(choices.size());
  std::ranges::transform(choices, weights.begin(), [](const auto& one) { return one.popularity; });
  return {weights.begin(), weights.end()};
}

}  // namespace

std::string ShopOrdersCsv(int64_t rows, uint64_t seed) {
  std::mt19937_64 random(seed);
  auto pick_city = ByPopularity(kCities);
  auto pick_product = ByPopularity(kProducts);
  std::uniform_real_distribution<double> uniform;
  std::normal_distribution<double> noise;

  std::string csv =
      "order_id,ordered,email,product,category,quantity,value,city,region,express,delivered,"
      "rating\n";
  for (int64_t row = 0; row < rows; ++row) {
    const City& city = kCities[pick_city(random)];
    const Product& product = kProducts[pick_product(random)];
    // Cheap things are bought by the handful.
    const int quantity = 1 + std::poisson_distribution<int>(15 / product.price)(random);
    const double discount = 0.15 * uniform(random);
    const double value = quantity * product.price * (1 - discount);
    const bool express = uniform(random) < (value > 100 ? 0.5 : 0.2);
    const double travel = (1 + city.days_away) * std::exp(0.25 * noise(random));
    const double days = std::ceil(express ? travel / 3 : travel);
    const double stars = std::clamp(std::round(5.2 - 0.3 * days + 0.7 * noise(random)), 1.0, 5.0);
    const std::string rating = uniform(random) < 0.25 ? "" : std::to_string(std::lround(stars));
    const absl::CivilMinute ordered = InventTime(random);
    const absl::CivilDay day(ordered);
    absl::StrAppendFormat(&csv, "ORD-%06d,%s %02d:%02d,%s,%s,%s,%d,$%.2f,%s,%s,%v,%s,%s\n",
                          kFirstOrder + row, absl::FormatCivilTime(day), ordered.hour(),
                          ordered.minute(), InventEmail(random), product.name, product.category,
                          quantity, value, city.name, city.region, express,
                          absl::FormatCivilTime(day + std::lround(days)), rating);
  }
  return csv;
}

}  // namespace tabgen
