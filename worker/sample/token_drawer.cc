#include "worker/sample/token_drawer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "worker/codec/spelling.h"

namespace tabgen {
namespace {

static_assert(kEndOfColumn == kNewToken);

// Keeps rounding from carrying a draw out of (0, 1).
constexpr double kMargin = 1e-12;

double AllowedRows(Stretch value, const Allowed& allowed) {
  const std::span<const Stretch> parts = allowed.stretches();
  double length = 0;
  for (auto part = std::ranges::upper_bound(parts, value.begin, {}, &Stretch::end);
       part != parts.end() && part->begin < value.end; ++part) {
    length += Overlap(value, *part);
  }
  return length;
}

}  // namespace

Slot SpelledSlot(const v1::ColumnSpelling& spelling) {
  Slot slot = {.tokens = {spelling.name().begin(), spelling.name().end()}};
  for (std::vector<int32_t>& tokens : ValuesOf(spelling)) {
    slot.symbols.push_back({.tokens = std::move(tokens)});
  }
  return slot;
}

void TokenDrawer::Branch::Add(int32_t piece, const CellRequest& request) {
  const Stretch value = request.codec->OfPiece(piece);
  const double overlap = AllowedRows(value, *request.allowed);
  rows += value.length();
  allowed += overlap;
  wanted += request.wanted == nullptr ? overlap : AllowedRows(value, *request.wanted);
}

absl::Status TokenDrawer::Draw(std::span<CellRequest> requests) {
  std::vector<Walk> walks;
  for (CellRequest& request : requests) {
    const TokenTrie& trie = tries_[request.slot];
    request.prefix.next_slot = request.slot;
    request.log_weight = 0;
    walks.push_back({&request, &trie, &trie.root(), draws_.Uniform(request.key)});
  }
  while (true) {
    std::vector<Walk> waiting;
    std::vector<Prefix> prefixes;
    for (Walk& walk : walks) {
      if (!Advance(walk)) continue;
      waiting.push_back(walk);
      prefixes.push_back(walk.request->prefix);
    }
    if (waiting.empty()) return absl::OkStatus();
    walks = std::move(waiting);
    for (size_t i = 0; const Prediction& prediction : decoder_->Step(prefixes)) {
      Walk& walk = walks[i++];
      FindBranches(walk);
      TakeBranch(walk, Choose(walk, prediction.probabilities), prediction.node);
    }
  }
}

bool TokenDrawer::Advance(Walk& walk) {
  CellRequest& request = *walk.request;
  while (true) {
    const TokenTrie::Node& node = *walk.node;
    for (; walk.depth < node.depth; ++walk.depth) {
      request.prefix = {decoder_->Pass(request.prefix),
                        walk.trie->Spell(node.symbols[0])[walk.depth], request.slot};
    }
    FindBranches(walk);
    if (node.letters.empty()) {
      DrawWithinValue(walk, node.symbols[Choose(walk, /*probabilities=*/{})]);
      return false;
    }
    const bool is_open =
        std::ranges::count_if(branches_, [](Branch branch) { return branch.allowed > 0; }) > 1;
    const bool follows_input = real_first_ && request.slot == 0;
    if (is_open && !follows_input) return true;
    TakeBranch(walk, Choose(walk, /*probabilities=*/{}), decoder_->Pass(request.prefix));
  }
}

void TokenDrawer::FindBranches(const Walk& walk) {
  const TokenTrie::Node& node = *walk.node;
  branches_.clear();
  for (const int32_t letter : node.letters) {
    Branch& branch = branches_.emplace_back();
    for (const int32_t piece : walk.trie->Child(node, letter).symbols) {
      branch.Add(piece, *walk.request);
    }
  }
  if (!branches_.empty()) return;
  for (const int32_t piece : node.symbols) branches_.emplace_back().Add(piece, *walk.request);
}

// A branch that is only partly allowed keeps that part of its chance, going by the input's rows.
size_t TokenDrawer::Choose(Walk& walk, std::span<const float> probabilities) {
  double allowed_total = 0;
  weights_.clear();
  for (size_t i = 0; i < branches_.size(); ++i) {
    const double per_row =
        probabilities.empty()
            ? 1
            : (probabilities[walk.node->letters[i]] + kLeastProbability) / branches_[i].rows;
    allowed_total += per_row * branches_[i].allowed;
    weights_.push_back(per_row * branches_[i].wanted);
  }
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  // The last branch that has some weight takes what rounding leaves over.
  while (weights_.size() > 1 && weights_.back() == 0) weights_.pop_back();
  double rest = walk.u * total;
  size_t pick = 0;
  for (; pick + 1 < weights_.size() && rest >= weights_[pick]; ++pick) rest -= weights_[pick];
  walk.u = std::clamp(rest / weights_[pick], kMargin, 1 - kMargin);

  if (walk.request->wanted != nullptr) {
    // The forks below a branch account for its wanted share. A value has none below it.
    const bool is_value = walk.node->letters.empty();
    const double share = is_value ? 1 : branches_[pick].wanted / branches_[pick].allowed;
    walk.request->log_weight += std::log(total / (allowed_total * share));
  }
  return pick;
}

void TokenDrawer::TakeBranch(Walk& walk, size_t branch, int32_t node) {
  const int32_t letter = walk.node->letters[branch];
  walk.request->prefix = {node, letter, walk.request->slot};
  walk.node = &walk.trie->Child(*walk.node, letter);
  ++walk.depth;
}

void TokenDrawer::DrawWithinValue(Walk& walk, int32_t piece) {
  CellRequest& request = *walk.request;
  within_.Reset(request.codec->OfPiece(piece));
  within_.Intersect(request.choice().stretches());
  distribution_.Set(*request.codec, within_, /*probabilities=*/{});
  request.cell = distribution_.Quantile(walk.u);
}

}  // namespace tabgen
