#include "demo/shop_orders.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"

namespace tabgen {
namespace {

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

  std::string csv = "product,category,quantity,value,city,region,express,delivery_days,rating\n";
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
    absl::StrAppendFormat(&csv, "%s,%s,%d,%.2f,%s,%s,%v,%.0f,%s\n", product.name, product.category,
                          quantity, value, city.name, city.region, express, days, rating);
  }
  return csv;
}

}  // namespace tabgen
