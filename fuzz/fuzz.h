// What the fuzz targets share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

namespace tabgen {

// Each target defines it.
void Fuzz(std::string_view input);

// Reports the input to the fuzzer unless `holds`.
inline void Require(bool holds, std::string_view promise) {
  if (holds) return;
  std::cerr << "broken: " << promise << '\n';
  std::abort();
}

}  // namespace tabgen

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is one source file.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tabgen::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
