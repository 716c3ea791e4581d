// Keeps a point in its category's region: x to where the region is, and then y to its strip.
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "worker/codec/facts/fact.h"

namespace tabgen {
namespace {

class Support final : public Fact {
 public:
  explicit Support(const FactParts& parts) {
    const int count = parts.stored.columns_size();
    if (count == 3) category_ = parts.stored.columns(0);
    x_ = parts.stored.columns(count - 2);
    const ColumnCodec& x = parts.codec(count - 2);
    const ColumnCodec& y = parts.codec(count - 1);
    for (const v1::Region& stored : parts.stored.regions()) {
      Region region;
      for (int i = 0; i < stored.strips_size(); ++i) {
        const v1::Region::Strip& strip = stored.strips(i);
        Stretches ys;
        for (int j = 0; j < strip.bounds_size(); j += 2) {
          ys.push_back(y.Between(strip.bounds(j), strip.bounds(j + 1)));
        }
        ys = Unite(std::move(ys));
        Stretch xs = x.Between(strip.left(), stored.right());
        if (i + 1 < stored.strips_size()) {
          xs.end = x.Between(stored.strips(i + 1).left(), stored.right()).begin;
        }
        if (!ys.empty()) region.xs.push_back(xs);
        ys.push_back(y.labels());
        region.lefts.push_back(strip.left());
        region.ys.push_back(Unite(std::move(ys)));
      }
      // A few points, or points on a line, cover no area. They are left to the model.
      if (Unite(region.xs).empty()) continue;
      region.xs.push_back(x.labels());
      region.xs = Unite(std::move(region.xs));
      regions_.emplace(stored.piece(), std::move(region));
    }
  }

  void Restrict(int32_t column, PartialRow row, Allowed& allowed) const override {
    if (column == category_) return;
    const auto found = regions_.find(category_ == kNone ? 0 : row[category_].piece);
    if (found == regions_.end()) return;
    const Region& region = found->second;
    if (column == x_) {
      allowed.Intersect(region.xs);
    } else if (!std::isnan(row[x_].number)) {
      const auto next =
          std::upper_bound(region.lefts.begin() + 1, region.lefts.end(), row[x_].number);
      allowed.Intersect(region.ys[next - region.lefts.begin() - 1]);
    }
  }

 private:
  static constexpr int32_t kNone = -1;

  struct Region {
    Stretches xs;
    // For each strip.
    std::vector<double> lefts;
    std::vector<Stretches> ys;
  };

  int32_t category_ = kNone;
  int32_t x_;
  absl::flat_hash_map<int32_t, Region> regions_;
};

}  // namespace

std::unique_ptr<Fact> MakeSupport(const FactParts& parts) {
  return std::make_unique<Support>(parts);
}

}  // namespace tabgen
