#include "worker/sample/record_sampler.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/status_macros.h"
#include "worker/sample/symbol_drawer.h"

namespace tabgen {
namespace {

// After every this many dead ends a record starts over, as its first cells may be the cause.
constexpr int32_t kRedrawsBeforeRestart = 8;
constexpr int32_t kMostRedraws = 200;
// The log of the weight that a lenient draft keeps for each piece of evidence that it breaks.
constexpr double kLogLeniency = -30;

absl::Status GoBack(const DeadEnd& dead_end, Draft& draft) {
  if (++draft.redraws > kMostRedraws) {
    if (draft.aim.evidence != nullptr) {
      draft.mark.log_weight = Draft::kDropped;
      return absl::OkStatus();
    }
    return absl::FailedPreconditionError(
        absl::StrCat("no row that keeps the fact \"", dead_end.fact, "\" was found in ",
                     kMostRedraws, " tries; train the model for longer"));
  }
  draft.field = draft.redraws % kRedrawsBeforeRestart == 0 ? 0 : dead_end.first_field;
  draft.mark = draft.marks[draft.field];
  draft.key = draft.key.Fork(0);
  return absl::OkStatus();
}

// Points the request at the draft's aim, or drops the draft.
void TakeAim(int32_t column, Draft& draft, CellRequest& request, Allowed& scratch) {
  const Aim& aim = draft.aim;
  if (aim.tilts != nullptr) request.tilt = (*aim.tilts)[column];
  // Returns false if that would leave nothing.
  const auto narrow = [&](const Evidence* by) {
    if (by == nullptr || !by->IsAbout(column)) return true;
    scratch = request.choice();
    by->Restrict(column, draft.record.cells, scratch);
    if (scratch.stretches().empty()) return false;
    std::swap(draft.wanted, scratch);
    request.wanted = &draft.wanted;
    return true;
  };
  if (!narrow(aim.evidence)) draft.mark.log_weight += aim.lenient ? kLogLeniency : Draft::kDropped;
  narrow(aim.preference);
}

void Accept(const RowCodec& codec, const CellRequest& request, Draft& draft) {
  codec.SetCell(draft.field++, request.cell, draft.record.cells);
  draft.mark = {request.prefix, draft.mark.log_weight + request.log_weight};
}

// A record whose list is not whole yet.
struct OpenList {
  Draft* owner;
  // Items drawn so far, those that were turned down too.
  uint64_t attempts = 0;
  // Rules out those that were turned down for the next place.
  std::optional<Evidence> others;
};

}  // namespace

absl::Status RecordSampler::DrawFields(const RowCodec& codec, std::span<Draft> drafts,
                                       int32_t end_field) {
  for (Draft& draft : drafts) {
    draft.record.cells.resize(codec.columns().size());
    draft.marks.resize(codec.fields().size());
  }
  for (size_t done = 0, rows = 0; done < drafts.size(); done += rows) {
    rows = std::min(most_rows_, drafts.size() - done);
    waiting_.resize(rows);
    std::iota(waiting_.begin(), waiting_.end(), done);
    RETURN_IF_ERROR(DrawWaiting(codec, drafts, end_field));
  }
  return absl::OkStatus();
}

absl::Status RecordSampler::DrawWaiting(const RowCodec& codec, std::span<Draft> drafts,
                                        int32_t end_field) {
  while (true) {
    requests_.clear();
    for (const int64_t index : waiting_) {
      RETURN_IF_ERROR(Advance(codec, drafts[index], index, end_field));
    }
    if (requests_.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(drawer_->Draw(requests_));
    waiting_.clear();
    for (const CellRequest& request : requests_) {
      Accept(codec, request, drafts[request.index]);
      waiting_.push_back(request.index);
    }
  }
}

absl::Status RecordSampler::Advance(const RowCodec& codec, Draft& draft, int64_t index,
                                    int32_t end_field) {
  while (draft.field < std::min(end_field, draft.aim.end_field) && !draft.is_dropped()) {
    draft.marks[draft.field] = draft.mark;
    if (const auto dead_end = codec.FindAllowed(draft.field, draft.record.cells, draft.allowed)) {
      RETURN_IF_ERROR(GoBack(*dead_end, draft));
      continue;
    }
    const Field& field = codec.fields()[draft.field];
    CellRequest request = {.index = index,
                           .codec = &codec.columns()[field.column],
                           .slot = field.slot,
                           .allowed = &draft.allowed,
                           .key = draft.key.OfField(draft.field),
                           .prefix = draft.mark.prefix};
    TakeAim(field.column, draft, request, scratch_);
    if (draft.is_dropped()) break;
    if (field.slot != Field::kNoSlot) {
      requests_.push_back(request);
      break;
    }
    DrawSymbol(request, /*probabilities=*/{}, draws_.Uniform(request.key), distribution_);
    Accept(codec, request, draft);
  }
  return absl::OkStatus();
}

absl::Status RecordSampler::Finish(const RowCodec& codec, std::span<Draft> drafts) {
  RETURN_IF_ERROR(DrawFields(codec, drafts, codec.field_count()));
  for (Draft& draft : drafts) draft.record.lists.assign(codec.lists().size(), {});
  for (int32_t index = 0; index < std::ssize(codec.lists()); ++index) {
    RETURN_IF_ERROR(DrawList(codec, index, drafts));
  }
  return absl::OkStatus();
}

absl::Status RecordSampler::DrawList(const RowCodec& codec, int32_t index,
                                     std::span<Draft> drafts) {
  const ListCodec& list = codec.lists()[index];
  std::vector<OpenList> open;
  for (Draft& draft : drafts) {
    if (!draft.is_dropped() && list.MostItems(draft.record) > 0) open.push_back({&draft});
  }
  // Returns whether the list is whole.
  const auto offer = [&](OpenList& to, Draft& item) {
    if (item.is_dropped()) return true;
    std::vector<Record>& items = to.owner->record.lists[index];
    if (list.Forbids(items, item.record)) {
      if (!to.others) to.others.emplace(list.items());
      const Stretch label = list.items().columns()[0].OfPiece(item.record.cells[0].piece);
      to.others->Require(0, {.stretches = {label}, .negated = true});
      return false;
    }
    to.others.reset();
    to.owner->mark.prefix = item.mark.prefix;
    if (list.IsEnd(item.record)) return true;
    items.push_back(std::move(item.record));
    return std::ssize(items) == list.MostItems(to.owner->record);
  };

  std::vector<Draft> items;
  while (!open.empty()) {
    items.resize(open.size());
    for (size_t i = 0; auto& [owner, attempts, others] : open) {
      items[i++].Start(owner->key.Fork(1 + index).Fork(attempts++),
                       {.evidence = others ? &*others : nullptr}, owner->mark.prefix);
    }
    RETURN_IF_ERROR(Finish(list.items(), items));
    std::vector<OpenList> still_open;
    for (size_t i = 0; i < open.size(); ++i) {
      if (!offer(open[i], items[i])) still_open.push_back(std::move(open[i]));
    }
    open = std::move(still_open);
  }
  return absl::OkStatus();
}

}  // namespace tabgen
