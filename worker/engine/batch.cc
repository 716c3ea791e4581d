#include "worker/engine/batch.h"

#include <algorithm>
#include <numeric>

namespace tabgen {

Batch::Batch(const Sequences& sequences, std::span<const int64_t> rows, int64_t slot_count)
    : slot_choices(slot_count) {
  for (const int64_t row : rows) {
    length = std::max(length, std::ssize(sequences[row]));
    for (const Choice choice : sequences[row]) ++slot_choices[choice.slot];
  }
  std::vector<int64_t> next_in_group(slot_count);
  std::exclusive_scan(slot_choices.begin(), slot_choices.end(), next_in_group.begin(), int64_t{0});
  choice_nodes.resize(next_in_group.back() + slot_choices.back());
  choice_symbols.resize(choice_nodes.size());
  row_nodes.resize(rows.size() * length);

  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    auto position = static_cast<int32_t>(i * length);
    Prefix prefix;
    for (const Choice choice : sequences[rows[i]]) {
      prefix.next_slot = choice.slot;
      const int32_t node = tree.Add(prefix);
      if (node == std::ssize(node_positions)) node_positions.push_back(position);
      row_nodes[position++] = node;
      choice_nodes[next_in_group[choice.slot]] = node;
      choice_symbols[next_in_group[choice.slot]++] = choice.symbol;
      prefix = {.parent = node, .symbol = choice.symbol};
    }
  }
  tree.Seal(0);
  node_positions.resize(tree.size());
}

}  // namespace tabgen
