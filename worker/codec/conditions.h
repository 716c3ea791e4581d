// A sample's conditions and balance, as evidence about its rows.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "tabgen/v1/spec.pb.h"
#include "worker/codec/evidence.h"
#include "worker/codec/row_codec.h"

namespace tabgen {

// A part of a sample whose rows all meet the same conditions.
struct Stratum {
  double share = 1;
  Evidence evidence;
  // Such as `"age" and "city"`: the columns that the conditions are on.
  std::string columns;
};

// No strata if the spec asks for nothing. Otherwise their shares are positive and add up to 1.
// Conditions that name a value which the model does not give, or that the facts rule out, are
// INVALID_ARGUMENT. `codec` must outlive the strata.
absl::StatusOr<std::vector<Stratum>> Stratify(const RowCodec& codec, const v1::SampleSpec& spec);

}  // namespace tabgen
