// Finds the values that a caller's texts name in a column.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/container/flat_hash_map.h"

#include "worker/codec/column_codec.h"
#include "worker/codec/evidence.h"

namespace tabgen {

// In any of their spellings.
Stretches MissingCells(const ColumnCodec& codec);

// Knows no withheld value. Thread-safe.
class ValueFinder {
 public:
  // `codec` must outlive the finder.
  explicit ValueFinder(const ColumnCodec& codec);

  // Whether a drawn value is what its cell shows. A stand-in or a list's length is not.
  bool shows_values() const {
    return !codec_->coding().has_invention() && !codec_->coding().has_list();
  }

  // An empty text, like any missing spelling, stands for all missing cells.
  bool IsMissing(std::string_view text) const;
  ValueSet missing() const { return {.stretches = missing_}; }

  // Nothing if the column never holds `text`.
  std::optional<ValueSet> Equal(std::string_view text) const;
  // The same, but a number that the column never holds gives its nearest neighbours.
  std::optional<ValueSet> Nearest(std::string_view text) const;

  ValueSet Within(Interval interval) const;

 private:
  const ColumnCodec* codec_;
  absl::flat_hash_map<std::string_view, Stretch> labels_;
  Stretches missing_;
};

}  // namespace tabgen
