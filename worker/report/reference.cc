#include "worker/report/reference.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/quoted.h"
#include "core/status_macros.h"
#include "worker/profile/nested_layout.h"
#include "worker/profile/privacy/rarity.h"
#include "worker/report/conform.h"

namespace tabgen::report {
namespace {

// A frame of this many cells takes 256 MiB.
constexpr int64_t kMostCells = 32 << 20;
// One real row in this many stands in for a holdout that is not there.
constexpr int64_t kRowsPerStandIn = 5;

int64_t MostRows(const Reference& reference) { return kMostCells / reference.features.size(); }

std::vector<int64_t> ShuffledRows(const Table& table, uint64_t seed, RowOrder order) {
  std::vector<int64_t> rows(table.row_count());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::shuffle(rows, std::mt19937_64(seed + static_cast<uint64_t>(order)));
  return rows;
}

absl::StatusOr<int> FindTarget(const Reference& reference, const std::string& name) {
  const auto error = [&](std::string_view problem) {
    return absl::InvalidArgumentError(absl::StrCat("the target ", Quoted(name), problem));
  };
  const std::vector<Feature>& features = reference.features.main;
  if (reference.features.IsLeftOut(name)) {
    return error(
        " holds identifiers or personal data, which nothing can predict; name another "
        "column, or give this one another type in the spec");
  }
  const auto found = std::ranges::find(features, name, &Feature::name);
  if (found == features.end()) {
    return error(absl::StrCat(" is not a column of ", Quoted(reference.name),
                              "; spell it as the header does"));
  }
  if (features.size() == 1) {
    return error(" has no other column to be predicted from; leave the target out");
  }
  return found - features.begin();
}

// Sets `real` and `training`, and `holdout` where it is a part of them.
void SplitReal(RealRows& input, Reference& reference) {
  std::vector<int64_t> rows = ShuffledRows(input.real.table, reference.seed, RowOrder::kReal);
  int64_t held_out = 0;
  if (input.holdout) {
    reference.holdout_source = HoldoutSource::kOwnFile;
  } else if (!input.held_out_rows.empty()) {
    reference.holdout_source = HoldoutSource::kHeldBack;
    std::vector<bool> is_held_out(rows.size());
    for (const int64_t row : input.held_out_rows) is_held_out[row] = true;
    std::ranges::stable_partition(rows, [&](int64_t row) { return !is_held_out[row]; });
    held_out = std::ssize(input.held_out_rows);
  }
  // The rows that are kept of a very large table are the last, which has all that were held back.
  const int64_t kept = std::min(std::ssize(rows), MostRows(reference) + held_out);
  rows.erase(rows.begin(), rows.end() - kept);
  if (reference.holdout_source == HoldoutSource::kSeen) {
    held_out = std::max<int64_t>(1, kept / kRowsPerStandIn);
  }
  reference.real = Frame(std::make_shared<const Table>(std::move(input.real.table)),
                         std::move(rows), reference.features);
  reference.training = reference.real.Head(kept - held_out);
  reference.holdout = reference.real.Skip(kept - held_out);
}

}  // namespace

absl::StatusOr<RealRows> ProfileRealRows(NamedTable real, v1::TableSpec spec, const Tick& tick) {
  spec.clear_disable_learned_facts();
  spec.clear_disabled_facts();
  ASSIGN_OR_RETURN(v1::Profile profile,
                   ProfileAsItIs(real.table, spec, ProfileEffort::kQuick, tick));
  return RealRows{std::move(real), std::move(profile)};
}

absl::StatusOr<Reference> MakeReference(RealRows rows, const v1::EvaluateSpec& spec, Tick tick) {
  Reference reference = {.name = rows.real.name,
                         .profile = std::move(rows.profile),
                         .table_spec = spec.table(),
                         .privacy_threshold = PrivacyThreshold(spec.table()),
                         .seed = spec.seed(),
                         .tick = std::move(tick)};
  if (rows.real.table.row_count() < 2) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quoted(reference.name), " has one row, which is too few to compare with; give more"));
  }
  reference.features =
      ListFeatures(rows.real.table, reference.profile.layout(), reference.privacy_threshold);
  if (reference.features.main.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(reference.name),
                     " has only identifiers and personal data, which are not compared; give a "
                     "column another type in the spec"));
  }
  if (!spec.target().empty()) {
    ASSIGN_OR_RETURN(reference.target, FindTarget(reference, spec.target()));
  }
  SplitReal(rows, reference);
  if (rows.holdout) {
    ASSIGN_OR_RETURN(reference.holdout, MakeFrame(*rows.holdout, reference, RowOrder::kHoldout));
  }
  return reference;
}

absl::StatusOr<Frame> MakeFrame(const NamedTable& other, const Reference& reference,
                                RowOrder order) {
  RETURN_IF_ERROR(reference.tick());
  ASSIGN_OR_RETURN(Table table, Conform(other.table, other.name, reference.real.table(),
                                        reference.profile.layout(), reference.table_spec));
  std::vector<int64_t> rows = ShuffledRows(table, reference.seed, order);
  rows.resize(std::min(std::ssize(rows), MostRows(reference)));
  return Frame(std::make_shared<const Table>(std::move(table)), std::move(rows),
               reference.features);
}

}  // namespace tabgen::report
