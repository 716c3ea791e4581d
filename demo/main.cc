// tabgen-demo-table: prints an invented table of shop orders.
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "absl/strings/numbers.h"

#include "demo/shop_orders.h"

int main(int argc, char** argv) {
  uint32_t rows = 2000;
  uint64_t seed = 1;
  if (argc > 3 || (argc > 1 && !absl::SimpleAtoi(argv[1], &rows)) ||
      (argc > 2 && !absl::SimpleAtoi(argv[2], &seed))) {
    std::cerr << "usage: tabgen-demo-table [ROWS [SEED]]\n";
    return EXIT_FAILURE;
  }
  std::cout << tabgen::ShopOrdersCsv(rows, seed) << std::flush;
  return std::cout ? EXIT_SUCCESS : EXIT_FAILURE;
}
