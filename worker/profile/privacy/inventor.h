// Makes up the cells of a column whose values are nearly all different.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"

#include "tabgen/v1/privacy.pb.h"

namespace tabgen {

// How many different cells a shape has before it must widen, or a number beyond any sample's size.
uint64_t CapacityOf(const v1::Invention& invention, int32_t shape);

// Thread-safe.
class Inventor {
 public:
  // `invention` must outlive the inventor.
  explicit Inventor(const v1::Invention& invention);

  // Whether cells are made up for `text`. Any other text of the column is a cell as it is.
  bool IsStandIn(std::string_view text) const;

  // Appends a new cell for a stand-in, and any other text as it is. The cell depends on the
  // arguments alone. If the input's cells were unique, different numbers give different cells.
  void Append(std::string_view text, uint64_t seed, int64_t number, std::string& out) const;

 private:
  const v1::Invention* invention_;
  absl::flat_hash_map<std::string_view, int32_t> shape_of_stand_in_;
};

}  // namespace tabgen
