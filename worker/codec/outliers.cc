#include "worker/codec/outliers.h"

#include <algorithm>
#include <cmath>

#include "worker/codec/column_codec.h"

namespace tabgen {
namespace {

// A gap of this many times its inner edge's scale is a void.
constexpr double kVoid = 3;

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

// Spreads `run`, which lies on one side of `anchor`, evenly from there to less than `reach` away.
void MoveRun(std::span<const SeenNumber> run, double anchor, double reach, const Grid& grid,
             std::span<double> moved) {
  std::ranges::fill(moved, anchor);
  const bool is_above = run.front().number > anchor;
  // One far outlier does not draw the others out with it.
  const double farthest = std::abs((is_above ? run.back() : run.front()).number - anchor);
  reach = std::min({reach, farthest, 4 * std::abs(run[run.size() / 2].number - anchor)});
  const double finest = grid.StepFor(grid.unit);
  if (reach < 1.5 * finest) return;
  const double width = finest * std::exp2(std::floor(std::log2(reach / finest - 0.5)));
  const auto count = static_cast<double>(run.size());
  const double roundest = std::pow(10, std::floor(std::log10(width / (4 * count))));
  const double unit = std::max(grid.unit, std::min(UnitOf(run), roundest));
  // Signed, so that one multiple of it fewer is always nearer to the anchor.
  const double step = grid.StepFor(unit) * (is_above ? 1 : -1);

  double previous = anchor;
  for (size_t rank = 0; rank < run.size(); ++rank) {
    const double distance = width * static_cast<double>(rank + 1) / count;
    const double number =
        OnGrid(std::floor(anchor / step + distance / std::abs(step) + 1e-6) * step, unit);
    if ((number - previous) * step > 0 && !Contains(run, number)) previous = number;
    moved[is_above ? rank : run.size() - 1 - rank] = previous;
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
  const auto move = [&](size_t begin, size_t end, double anchor) {
    MoveRun(numbers.subspan(begin, end - begin), anchor, is_closed ? 0 : spread.ScaleAt(anchor) / 2,
            grid, std::span(moved).subspan(begin, end - begin));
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
    if (split > begin) move(begin, split, numbers[begin - 1].number);
    if (split < end) move(split, end, numbers[end].number);
  }
  return moved;
}

}  // namespace tabgen
