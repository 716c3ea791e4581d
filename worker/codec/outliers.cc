#include "worker/codec/outliers.h"

#include <algorithm>
#include <cmath>

#include "worker/codec/column_codec.h"

namespace tabgen {
namespace {

// A gap of this many times its inner edge's scale is a void.
constexpr double kVoid = 3;
// Beyond this many times the scale, even an outlier's rough size would give it away.
constexpr double kFarOut = 10;
// Nearer ones are rounded to bands of about such a part of their distance, or of the scale.
constexpr double kBandsPerDistance = 8;
constexpr double kBandsPerScale = 128;
constexpr int kMostOffsets = 4;
// A closed column has a tail if its last common value has less than one in this many of the rows.
constexpr int64_t kThinEnd = 30;

// Where a column's numbers lie, by measures that outliers do not sway.
class Spread {
 public:
  explicit Spread(std::span<const SeenNumber> numbers) : numbers_(numbers) {
    for (const SeenNumber& seen : numbers) before_.push_back(before_.back() + seen.holders);
    middle_ = IndexAt(holders() / 2);
    quartile_range_ =
        numbers[IndexAt(holders() * 3 / 4)].number - numbers[IndexAt(holders() / 4)].number;
  }

  int64_t holders() const { return before_.back(); }
  // The index of the median.
  int64_t middle() const { return middle_; }

  // The holders of a number and of all those beyond it, on the side that has fewer.
  int64_t Depth(int64_t index) const {
    return std::min(before_[index + 1], holders() - before_[index]);
  }

  // What is far from `number`. It grows outwards, as the gaps in a long tail do.
  double ScaleAt(double number) const {
    return std::max(2 * quartile_range_, std::abs(number - numbers_[middle_].number));
  }

  int64_t HoldersNear(double number) const {
    const double reach = ScaleAt(number) / 4;
    const auto first = std::ranges::lower_bound(numbers_, number - reach, {}, &SeenNumber::number);
    const auto end = std::ranges::upper_bound(numbers_, number + reach, {}, &SeenNumber::number);
    return before_[end - numbers_.begin()] - before_[first - numbers_.begin()];
  }

 private:
  int64_t IndexAt(int64_t rank) const {
    return std::ranges::upper_bound(before_, rank) - before_.begin() - 1;
  }

  std::span<const SeenNumber> numbers_;
  // The holders of all numbers before each.
  std::vector<int64_t> before_ = {0};
  int64_t middle_;
  double quartile_range_;
};

// Going inwards from one end, the innermost number that is still beyond a void, with at most
// `most` holders of rare numbers. One past the end if there is none.
int64_t EdgeOfVoid(std::span<const SeenNumber> numbers, const Spread& spread,
                   const std::vector<bool>& is_rare, int64_t inwards, int64_t most) {
  const int64_t end = inwards > 0 ? 0 : std::ssize(numbers) - 1;
  int64_t edge = end - inwards;
  for (int64_t i = end; i != spread.middle(); i += inwards) {
    most -= is_rare[i] ? numbers[i].holders : 0;
    if (most < 0) break;
    const double inner = numbers[i + inwards].number;
    if (std::abs(numbers[i].number - inner) > kVoid * spread.ScaleAt(inner)) edge = i;
  }
  return edge;
}

// Leaves at least one number that is none.
std::vector<bool> FindOutliers(std::span<const SeenNumber> numbers, const Spread& spread,
                               int64_t threshold, bool is_closed) {
  std::vector<bool> is_rare;
  int64_t rare_holders = 0;
  for (const SeenNumber& seen : numbers) {
    is_rare.push_back(seen.holders < threshold && !seen.keep);
    rare_holders += is_rare.back() ? seen.holders : 0;
  }
  const int64_t holders = spread.holders();
  // As with labels, a few strays among fixed values stand out wherever they lie.
  if (is_closed && rare_holders < std::max(threshold, holders / 100)) return is_rare;

  // In a small table, fewer rows have to be company enough.
  const int64_t depth = std::clamp<int64_t>(holders / 10, 2, threshold);
  const int64_t company = std::clamp<int64_t>(holders / 4, 2, threshold);
  const int64_t group = std::min(holders / 5, std::max(4 * threshold, holders / 100));
  const int64_t low_edge = EdgeOfVoid(numbers, spread, is_rare, /*inwards=*/1, group);
  const int64_t high_edge = EdgeOfVoid(numbers, spread, is_rare, /*inwards=*/-1, group);
  std::vector<bool> is_outlier(numbers.size());
  for (int64_t i = 0; i < std::ssize(numbers); ++i) {
    is_outlier[i] = is_rare[i] && (i <= low_edge || i >= high_edge || spread.Depth(i) < depth ||
                                   spread.HoldersNear(numbers[i].number) < company);
  }
  if (std::ranges::count(is_outlier, false) == 0) is_outlier[spread.middle()] = false;
  return is_outlier;
}

bool Contains(std::span<const SeenNumber> numbers, double number) {
  return std::ranges::binary_search(numbers, number, {}, &SeenNumber::number);
}

// Moves `run`, which lies on one side of `anchor`, towards it. `scale` is the spread's there.
void MoveRun(std::span<const SeenNumber> run, double anchor, double scale, const Grid& grid,
             std::span<double> moved) {
  const bool is_above = run.front().number > anchor;
  const double run_unit = UnitOf(run);
  double previous = anchor;
  for (size_t rank = 0; rank < run.size(); ++rank) {
    const size_t i = is_above ? rank : run.size() - 1 - rank;
    const double distance = std::abs(run[i].number - anchor);
    const double blur = std::max(distance / kBandsPerDistance, scale / kBandsPerScale);
    // The new number is as round as the outliers are, if their band has room for that.
    const double unit =
        std::max(grid.unit, std::min(run_unit, std::pow(10, std::floor(std::log10(blur / 4)))));
    const double step = grid.StepFor(unit);
    const double band = std::exp2(std::max(1.0, std::floor(std::log2(blur / step))));
    const double signed_step = is_above ? step : -step;
    const double start =
        std::floor(anchor / signed_step + 1e-6) + std::floor((distance / step - 0.5) / band) * band;
    // The first number of the band that is free, and nearer than the outlier.
    for (int offset = 0; offset < kMostOffsets && distance <= kFarOut * scale; ++offset) {
      const double number = OnGrid((start + offset) * signed_step, unit);
      if (std::abs(number - anchor) >= distance) break;
      if (Contains(run, number)) continue;
      if ((number - previous) * signed_step > 0) previous = number;
      break;
    }
    moved[i] = previous;
  }
}

// So few rows have nothing to hide among. They get the free numbers after a round one near them.
std::vector<double> MoveAll(std::span<const SeenNumber> numbers) {
  constexpr double kCoarseness = 64;
  const double unit = UnitOf(numbers);
  const double units = numbers[(numbers.size() - 1) / 2].number / unit;
  const double coarse =
      std::exp2(std::floor(std::log2(std::max(1.0, std::abs(units) / kCoarseness))));
  std::vector<double> moved;
  for (double next = std::trunc(units / coarse) * coarse; moved.size() < numbers.size();
       next += std::ceil(coarse / kCoarseness)) {
    if (!Contains(numbers, OnGrid(next * unit, unit))) moved.push_back(OnGrid(next * unit, unit));
  }
  return moved;
}

}  // namespace

std::vector<double> MoveOutliers(std::span<const SeenNumber> numbers, int32_t threshold,
                                 bool is_closed) {
  std::vector<double> moved(numbers.size());
  std::ranges::transform(numbers, moved.begin(), &SeenNumber::number);
  if (threshold <= 1) return moved;
  const Spread spread(numbers);
  if (spread.holders() < threshold && std::ranges::none_of(numbers, &SeenNumber::keep))
    return MoveAll(numbers);

  const std::vector<bool> is_outlier = FindOutliers(numbers, spread, threshold, is_closed);
  std::vector<SeenNumber> anchors;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (!is_outlier[i]) anchors.push_back(numbers[i]);
  }
  const Grid grid(anchors);
  const auto move = [&](size_t begin, size_t end, const SeenNumber& anchor) {
    const std::span<double> part = std::span(moved).subspan(begin, end - begin);
    const bool is_tail =
        (begin == 0 || end == numbers.size()) && kThinEnd * anchor.holders < spread.holders();
    if (is_closed && !is_tail) {
      std::ranges::fill(part, anchor.number);
    } else {
      MoveRun(numbers.subspan(begin, end - begin), anchor.number, spread.ScaleAt(anchor.number),
              grid, part);
    }
  };
  for (size_t begin = 0, end = 0; begin < numbers.size(); begin = end + 1) {
    end = std::find(is_outlier.begin() + begin, is_outlier.end(), false) - is_outlier.begin();
    // Between two anchors, each outlier goes to the nearer.
    size_t split = begin;
    while (begin > 0 && split < end &&
           (end == numbers.size() ||
            2 * numbers[split].number < numbers[begin - 1].number + numbers[end].number)) {
      ++split;
    }
    if (split > begin) move(begin, split, numbers[begin - 1]);
    if (split < end) move(split, end, numbers[end]);
  }
  return moved;
}

}  // namespace tabgen
