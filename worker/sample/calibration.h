// Corrects a trained model's shares of each column's values.
//
// A network that was stopped early, or whose small errors add up along a row, draws some values a
// little too often. One trial sample finds the factors that undo this, column by column.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "tabgen/v1/manifest.pb.h"
#include "worker/codec/record.h"
#include "worker/engine/decoder.h"

namespace tabgen {

// Sets the `calibration` of each predicted column outside lists, from a trial of `rows` rows that
// are all in memory at once, and returns their cells. `tick` is called for each column, and an
// error from it ends the work.
absl::StatusOr<std::vector<Record>> Calibrate(std::unique_ptr<Decoder> decoder, int64_t rows,
                                              const std::function<absl::Status()>& tick,
                                              v1::RowCoding& coding);

}  // namespace tabgen
