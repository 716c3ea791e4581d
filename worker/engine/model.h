// A trained network, ready to decode.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "worker/engine/compute.h"
#include "worker/engine/decoder.h"

namespace tabgen {

class Network;
struct SmallNetwork;

// Cheap to copy. Thread-safe.
class Model {
 public:
  // `weights` is what Trainer::Export returned, on any device and in any precision. Anything else
  // is refused. Logits are divided by `temperature`.
  static absl::StatusOr<Model> Load(std::string_view backbone_config, std::string_view weights,
                                    Compute compute, double temperature = 1);

  // How many probabilities each slot's predictions have.
  std::vector<int64_t> SymbolCounts() const;

  std::unique_ptr<Decoder> NewDecoder() const;

 private:
  Model(std::shared_ptr<const Network> network, double temperature)
      : network_(std::move(network)), temperature_(temperature) {}

  std::shared_ptr<const Network> network_;
  // If set, it decodes in place of the network.
  std::shared_ptr<const SmallNetwork> small_;
  double temperature_;
};

}  // namespace tabgen
