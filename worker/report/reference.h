// The real rows, made ready for synthetic ones to be compared with.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "core/table.h"
#include "tabgen/v1/profile.pb.h"
#include "tabgen/v1/spec.pb.h"
#include "worker/report/feature_list.h"
#include "worker/report/frame.h"

namespace tabgen::report {

// Shows that work goes on, and ends it with an error. Called often, and from any thread.
using Tick = std::function<absl::Status()>;

struct NamedTable {
  std::string name;
  Table table;
};

struct RealRows {
  NamedTable real;
  // Its layout says how to read all tables, and its rules are the ones checked. It may hold rare
  // values, so only names of columns and rules may go from it into a report.
  v1::Profile profile;
  // Rows that the generator did not see: a table of their own, or else some rows of `real`.
  std::optional<NamedTable> holdout;
  std::vector<int64_t> held_out_rows;
};

// Finds the table's types and rules, also those that `spec` keeps sampling from enforcing.
absl::StatusOr<RealRows> ProfileRealRows(NamedTable real, v1::TableSpec spec, const Tick& tick);

// Where the rows come from that show what a good score is.
enum class HoldoutSource {
  kOwnFile,
  // Rows of the real file that the generator did not see.
  kHeldBack,
  // Rows of the real file that it did see, for want of any others.
  kSeen,
};

struct Reference {
  std::string name;
  v1::Profile profile;
  v1::TableSpec table_spec;
  FeatureList features;
  // One of the main features.
  std::optional<int> target;

  // All rows of the real file, or a sample of a very large one.
  Frame real;
  // Those of them that are not in `holdout`. Neither is empty.
  Frame training;
  Frame holdout;
  HoldoutSource holdout_source = HoldoutSource::kSeen;

  // A value that fewer real rows than this hold must not be shown.
  int privacy_threshold = 0;
  uint64_t seed = 0;
  Tick tick;
};

// INVALID_ARGUMENT if there is nothing to compare, or the spec's target cannot be predicted.
absl::StatusOr<Reference> MakeReference(RealRows rows, const v1::EvaluateSpec& spec, Tick tick);

// Each kind of table is shuffled in its own way, or a sample of a copy would hold the same rows as
// a sample of its original.
enum class RowOrder { kReal, kHoldout, kSynthetic };

// The rows of another table, which has at least one, or a sample of a very large one.
absl::StatusOr<Frame> MakeFrame(const NamedTable& other, const Reference& reference,
                                RowOrder order);

}  // namespace tabgen::report
