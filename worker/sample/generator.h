// All that sampling needs of a model.
#pragma once

#include <cstdint>
#include <vector>

#include "tabgen/v1/manifest.pb.h"
#include "worker/codec/row_codec.h"
#include "worker/codec/row_writer.h"
#include "worker/engine/model.h"
#include "worker/engine/token_trie.h"
#include "worker/sample/record_sampler.h"
#include "worker/sample/sample_plan.h"

namespace tabgen {

// Thread-safe.
struct Generator {
  // The manifest's spelling, if it has one, must spell all of its coding.
  Generator(const v1::ModelManifest& manifest, Model model, SamplePlan plan, int threads);

  // Whether the model predicts the codec's slots, each with as many symbols as it needs.
  bool FitsModel() const;

  // Has a Sobol dimension for each field, and one for resampling.
  Draws NewDraws(uint64_t seed) const { return {seed, codec.field_count() + 1}; }

  // `draws` must outlive the sampler.
  RecordSampler NewSampler(const Draws& draws) const;

  RowCodec codec;
  RowWriter writer;
  // For each slot in a text encoding, and otherwise empty.
  std::vector<TokenTrie> tries;
  bool real_first_column;
  Model model;
  SamplePlan plan;
  // How many blocks to decode at once.
  int threads;
};

}  // namespace tabgen
