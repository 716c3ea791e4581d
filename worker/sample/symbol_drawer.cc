#include "worker/sample/symbol_drawer.h"

#include <cmath>

#include "core/status_macros.h"

namespace tabgen {

void DrawSymbol(CellRequest& request, std::span<const float> probabilities, double u,
                CellDistribution& scratch) {
  scratch.Set(*request.codec, *request.allowed, probabilities);
  const bool is_steered = request.wanted != nullptr || !request.tilt.empty();
  const double allowed_total = is_steered ? scratch.Total() : 0;
  if (request.wanted != nullptr) scratch.Set(*request.codec, *request.wanted, probabilities);
  scratch.Scale(request.tilt);
  request.cell = scratch.Quantile(u);
  if (!is_steered) return;
  const double tilt =
      request.tilt.empty() ? 1 : request.tilt[request.codec->SymbolOf(request.cell.piece)];
  request.log_weight = std::log(scratch.Total() / (allowed_total * tilt));
}

absl::Status SymbolDrawer::Draw(std::span<CellRequest> requests) {
  prefixes_.clear();
  for (const CellRequest& request : requests) {
    prefixes_.emplace_back(request.prefix).next_slot = request.slot;
  }
  const std::span<const Prediction> predictions = decoder_->Step(prefixes_);
  const auto probabilities = [&](size_t i) {
    return real_first_ && requests[i].slot == 0 ? std::span<const float>()
                                                : predictions[i].probabilities;
  };
  if (inspector()) {
    RETURN_IF_ERROR(inspector()(requests, [&](const CellRequest& request) -> const auto& {
      distribution_.Set(*request.codec, request.choice(),
                        probabilities(&request - requests.data()));
      distribution_.Scale(request.tilt);
      return distribution_;
    }));
  }
  for (size_t i = 0; i < requests.size(); ++i) {
    CellRequest& request = requests[i];
    DrawSymbol(request, probabilities(i), draws_.Uniform(request.key), distribution_);
    request.prefix = {predictions[i].node, request.codec->SymbolOf(request.cell.piece)};
  }
  return absl::OkStatus();
}

}  // namespace tabgen
