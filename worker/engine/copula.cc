#include "worker/engine/copula.h"

#include <algorithm>
#include <ranges>

namespace tabgen {
namespace {

constexpr int64_t kMostRows = 20000;

}  // namespace

at::Tensor SymbolCounts(const Slot& slot) {
  std::vector<float> counts;
  counts.reserve(slot.symbols.size());
  for (const Symbol& symbol : slot.symbols) counts.push_back(static_cast<float>(symbol.count));
  return at::tensor(counts);
}

at::Tensor NormalScores(const Slot& slot) {
  const at::Tensor counts = SymbolCounts(slot).slice(0, 0, slot.ordered_symbols).to(at::kDouble);
  return at::special_ndtri((counts.cumsum(0) - counts / 2) / counts.sum()).to(at::kFloat);
}

Copula FitCopula(const std::vector<Slot>& slots, const Sequences& rows) {
  std::vector<at::Tensor> points(slots.size());
  std::ranges::transform(slots, points.begin(), NormalScores);
  const int64_t size = std::ssize(slots);
  const int64_t count = std::min(rows.size(), kMostRows);
  const at::Tensor scores = at::zeros({count, size}, at::kDouble);
  auto score = scores.accessor<double, 2>();
  for (int64_t i = 0; i < count; ++i) {
    for (const auto [slot, symbol] : rows[i * rows.size() / count] | std::views::reverse) {
      const bool is_number = symbol < slots[slot].ordered_symbols;
      score[i][slot] = is_number ? points[slot].const_data_ptr<float>()[symbol] : 0;
    }
  }

  // A few imagined rows of independent numbers keep a short, wide table from fitting its noise.
  const auto prior_rows = static_cast<double>(size);
  const at::Tensor identity = at::eye(size, at::kDouble);
  const at::Tensor covariance =
      (scores.t().mm(scores) + prior_rows * identity) / (count + prior_rows);
  // With covariance = L L^T, the rows of the inverse of L turn scores into their residuals.
  const at::Tensor lower = at::linalg_cholesky(covariance);
  const at::Tensor residuals =
      at::linalg_solve_triangular(lower, identity, /*upper=*/false) * lower.diagonal().unsqueeze(1);
  // Ties shrink a column's scores, but not the normal variable that they stand for.
  const at::Tensor deviations = lower.diagonal() / covariance.diagonal().sqrt();
  return {.coefficients = -residuals.tril(-1).to(at::kFloat),
          .deviations = deviations.to(at::kFloat)};
}

}  // namespace tabgen
