// An invented table of a web shop's orders.
#pragma once

#include <cstdint>
#include <string>

namespace tabgen {

// CSV with a header. The city determines the region, and the product the category. The value
// follows the product and the quantity, the delivery time follows the region and `express`, and
// the rating, which is often missing, falls as the delivery time grows. Most orders come in the
// evening and at the weekend.
std::string ShopOrdersCsv(int64_t rows, uint64_t seed);

}  // namespace tabgen
