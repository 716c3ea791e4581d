// A trained network, ready to decode.
#pragma once

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"

#include "worker/engine/compute.h"
#include "worker/engine/decoder.h"

namespace tabgen {

class Network;

// Cheap to copy. Thread-safe.
class Model {
 public:
  // `weights` is what Trainer::Export returned, on any device and in any precision.
  static absl::StatusOr<Model> Load(std::string_view backbone_config, std::string_view weights,
                                    Compute compute);

  std::unique_ptr<Decoder> NewDecoder() const;

 private:
  explicit Model(std::shared_ptr<const Network> network) : network_(std::move(network)) {}

  std::shared_ptr<const Network> network_;
};

}  // namespace tabgen
