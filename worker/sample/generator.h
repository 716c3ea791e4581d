// All that sampling needs of a model.
#pragma once

#include <memory>
#include <utility>

#include "worker/codec/row_codec.h"
#include "worker/codec/row_writer.h"
#include "worker/engine/model.h"
#include "worker/sample/record_sampler.h"
#include "worker/sample/sample_plan.h"
#include "worker/sample/symbol_drawer.h"

namespace tabgen {

// Thread-safe.
struct Generator {
  Generator(v1::RowCoding coding, Model model, SamplePlan plan, int threads)
      : codec(std::move(coding)),
        writer(codec),
        model(std::move(model)),
        plan(plan),
        threads(threads) {}

  // Has a Sobol dimension for each field, and one for resampling.
  Draws NewDraws(uint64_t seed) const { return {seed, codec.field_count() + 1}; }

  // `draws` must outlive the sampler.
  RecordSampler NewSampler(const Draws& draws) const {
    return {std::make_unique<SymbolDrawer>(model.NewDecoder(), draws), draws};
  }

  RowCodec codec;
  RowWriter writer;
  Model model;
  SamplePlan plan;
  // How many blocks to decode at once.
  int threads;
};

}  // namespace tabgen
