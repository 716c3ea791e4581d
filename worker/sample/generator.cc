#include "worker/sample/generator.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "worker/sample/symbol_drawer.h"
#include "worker/sample/token_drawer.h"

namespace tabgen {

Generator::Generator(const v1::ModelManifest& manifest, Model model, SamplePlan plan, int threads)
    : codec(manifest.coding()),
      writer(codec),
      real_first_column(manifest.method().real_first_column()),
      model(std::move(model)),
      plan(plan),
      threads(threads) {
  for (const v1::ColumnSpelling& slot : manifest.spelling().slots()) {
    tries.emplace_back(SpelledSlot(slot));
  }
}

bool Generator::FitsModel() const {
  const std::vector<int64_t> counts = model.SymbolCounts();
  if (tries.empty()) {
    return std::ranges::equal(codec.slots(), counts, {}, &ColumnCodec::symbol_count);
  }
  return std::ranges::equal(tries, counts, {},
                            [](const TokenTrie& trie) { return std::ssize(trie.tokens()); });
}

RecordSampler Generator::NewSampler(const Draws& draws) const {
  std::unique_ptr<Decoder> decoder = model.NewDecoder();
  const size_t most_rows = decoder->best_rows();
  if (tries.empty()) {
    return {std::make_unique<SymbolDrawer>(std::move(decoder), draws, real_first_column), draws,
            most_rows};
  }
  return {std::make_unique<TokenDrawer>(std::move(decoder), tries, draws, real_first_column), draws,
          most_rows};
}

}  // namespace tabgen
