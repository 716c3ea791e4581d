// Corrects a trained model's shares of each column's values.
//
// A network that was stopped early, or whose small errors add up along a row, draws some values a
// little too often. One trial sample finds the factors that undo this, column by column.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/status.h"

#include "tabgen/v1/manifest.pb.h"
#include "worker/engine/decoder.h"

namespace tabgen {

// Sets the `calibration` of each predicted column, from a trial of `rows` rows that are all in
// memory at once. `tick` is called for each column, and an error from it ends the work.
absl::Status Calibrate(std::unique_ptr<Decoder> decoder, int64_t rows,
                       const std::function<absl::Status()>& tick, v1::RowCoding& coding);

}  // namespace tabgen
