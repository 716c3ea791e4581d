// Holds copies of rows that are unique in the input to the rate that chance explains.
//
// Banning all copies would give the input's rows away by their absence, so some are kept.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"

#include "tabgen/v1/privacy.pb.h"
#include "worker/codec/column_codec.h"
#include "worker/profile/column_view.h"

namespace tabgen {

// Compares a trial sample with the input. Here and below, a row has a cell for each of the
// layout's columns, and none for the hidden ones.
class CopyCounter {
 public:
  // `pieces` has each row's piece for each of `columns`, and may go on with hidden columns.
  // `held_out` are the rows that the model is not trained on.
  CopyCounter(std::span<const ColumnView> columns, std::span<const std::vector<int32_t>> pieces,
              std::span<const int64_t> held_out);

  void Observe(std::span<const Cell> row);

  // What brings the rate of copies among the observed rows down to chance.
  v1::CopyLimit Limit() const;

 private:
  // The rate of copies that a model with no memory of its rows would have.
  double Chance() const;

  absl::flat_hash_set<uint64_t> unique_rows_;
  // Those of them that were held out.
  absl::flat_hash_set<uint64_t> unseen_rows_;
  // The probability that a new row from the input's source equals a unique one.
  double source_chance_ = 0;
  int64_t observed_ = 0;
  int64_t copies_ = 0;
  int64_t unseen_copies_ = 0;
};

// Whether a sampled row should be drawn anew from its start. `uniform` is a draw from (0, 1).
bool ShouldRedraw(const v1::CopyLimit& limit, std::span<const Cell> row, double uniform);

}  // namespace tabgen
