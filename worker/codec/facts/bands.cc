// Keeps a number and its label in one band. The gaps between bands stay empty, since the input
// does not show where in them the label changes.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "worker/codec/facts/fact.h"

namespace tabgen {
namespace {

class Bands final : public Fact {
 public:
  explicit Bands(const FactParts& parts)
      : number_(parts.stored.columns(0)),
        label_(parts.stored.columns(1)),
        label_is_first_(parts.IsBefore(1, 0)),
        no_number_({parts.codec(0).labels()}) {
    const auto& bands = parts.stored.fact().bands().bands();
    for (int i = 0; i < bands.size(); ++i) {
      const int32_t piece = parts.codec(1).PieceOfText(bands[i].label());
      const Stretch numbers = parts.codec(0).Within(NumbersOf(bands[i]));
      numbers_of_label_.try_emplace(piece, no_number_).first->second.push_back(numbers);
      any_band_.push_back(numbers);
      label_of_band_.push_back(parts.codec(1).OfPiece(piece));
      if (i > 0) thresholds_.push_back(std::midpoint(bands[i - 1].high(), bands[i].low()));
    }
    for (auto& [piece, numbers] : numbers_of_label_) numbers = Unite(std::move(numbers));
    any_band_.push_back(no_number_.front());
    any_band_ = Unite(std::move(any_band_));
    // A computed number is whatever its formula gives.
    if (parts.codec(0).coding().has_result_range()) any_band_ = {parts.codec(0).whole()};
  }

  void Restrict(int32_t column, PartialRow row, Allowed& allowed) const override {
    if (column == number_ && label_is_first_) {
      const auto found = numbers_of_label_.find(row[label_].piece);
      allowed.Intersect(found == numbers_of_label_.end() ? no_number_ : found->second);
    } else if (column == number_) {
      allowed.Intersect(any_band_);
    } else if (!label_is_first_ && !std::isnan(row[number_].number)) {
      const auto above = std::ranges::upper_bound(thresholds_, row[number_].number);
      allowed.Intersect(std::array{label_of_band_[above - thresholds_.begin()]});
    }
  }

 private:
  int32_t number_;
  int32_t label_;
  bool label_is_first_;
  Stretches no_number_;
  Stretches any_band_;
  absl::flat_hash_map<int32_t, Stretches> numbers_of_label_;
  std::vector<Stretch> label_of_band_;
  // Between each band and the next.
  std::vector<double> thresholds_;
};

}  // namespace

std::unique_ptr<Fact> MakeBands(const FactParts& parts) { return std::make_unique<Bands>(parts); }

}  // namespace tabgen
