// A record that is being drawn.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "worker/codec/evidence.h"
#include "worker/codec/record.h"
#include "worker/codec/stretch.h"
#include "worker/engine/prefix_tree.h"
#include "worker/sample/draws.h"

namespace tabgen {

// For each column, a factor on each symbol's chance, or none.
using Tilts = std::vector<std::vector<float>>;

// What a draft is drawn towards. The pointers may be null, and must outlive the draft's use.
struct Aim {
  const Evidence* evidence = nullptr;
  const Tilts* tilts = nullptr;
  // Where the facts rule out the evidence, a lenient draft goes on without it, at a small weight.
  // Any other is dropped.
  bool lenient = false;
  // More evidence, which is ignored wherever it would leave a cell no value.
  const Evidence* preference = nullptr;
  // The draft waits before this field.
  int32_t end_field = std::numeric_limits<int32_t>::max();
};

// A copy is a fork, which should get a key of its own.
struct Draft {
  static constexpr double kDropped = -std::numeric_limits<double>::infinity();

  // How far a draft has come.
  struct Mark {
    Prefix prefix;
    // The log of the draft's importance weight. 0 without an aim.
    double log_weight = 0;
  };

  // Begins a record after `prefix`, and keeps the memory of the last one.
  void Start(DrawKey new_key, Aim new_aim = {}, Prefix prefix = {}) {
    key = new_key;
    aim = new_aim;
    field = redraws = 0;
    mark = {prefix};
  }

  bool is_dropped() const { return mark.log_weight == kDropped; }

  Record record;
  DrawKey key;
  Aim aim;
  // The next field to draw, and the way there.
  int32_t field = 0;
  Mark mark;
  int32_t redraws = 0;
  // The way to each earlier field, for going back to it.
  std::vector<Mark> marks;
  // What the facts allow the next field, and what the evidence leaves of that.
  Allowed allowed;
  Allowed wanted;
};

}  // namespace tabgen
