// The options that follow from a table's size: a new backbone's shape, batches, rates and steps.
#pragma once

#include <cstdint>
#include <string>

#include "tabgen/v1/spec.pb.h"
#include "worker/engine/backbone_config.h"
#include "worker/engine/compute.h"
#include "worker/engine/sequences.h"
#include "worker/engine/train_options.h"

namespace tabgen {

// All that a plan may know of a table.
struct TableSize {
  int64_t training_rows = 0;
  int64_t validation_rows = 0;
  int64_t slots = 0;
  // The slots that hold numbers.
  int64_t numeric_slots = 0;
  // Means over the training rows: the choices, those of them that are lists' items or words, and
  // the symbols that all of the latter are chosen among.
  double choices = 0;
  double items = 0;
  double item_symbols = 0;
  // Positions in a training row on average, and the most in any row.
  double positions = 0;
  int64_t longest = 0;
};

// `network` needs no backbone yet.
TableSize SizeOf(const NetworkOptions& network, const Sequences& training,
                 const Sequences& validation);

// The config of a backbone to train from scratch.
std::string NewBackbone(const TableSize& table);

// How many of the held-out rows to validate on: all, unless that would take minutes each time.
int64_t ValidationRows(const TableSize& table, const BackboneShape& backbone, Compute compute);

// The defaults for this kind of network, overridden by whatever the spec sets.
TrainOptions PlanTraining(const v1::TrainSpec& spec, const NetworkOptions& network,
                          const TableSize& table, const BackboneShape& backbone, Compute compute);

}  // namespace tabgen
