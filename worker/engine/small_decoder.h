// Decodes a small backbone on a CPU without libtorch, whose operators would spend more time on
// starting and on passing memory than on the arithmetic. A few dozen nodes at a time go through the
// whole network, so all that lies between the layers stays in the core's cache.
#pragma once

#include <memory>

#include "worker/engine/decoder.h"

namespace tabgen {

struct SmallNetwork;

// A prediction depends on its prefix alone, to the last bit.
std::unique_ptr<Decoder> NewSmallDecoder(std::shared_ptr<const SmallNetwork> network);

}  // namespace tabgen
