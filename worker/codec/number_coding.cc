#include "worker/codec/number_coding.h"

#include <algorithm>
#include <cmath>

#include "worker/codec/column_codec.h"
#include "worker/codec/number_grid.h"
#include "worker/codec/outliers.h"

namespace tabgen {
namespace {

constexpr int32_t kFrequentCount = 5;
constexpr int64_t kMostSpans = 1024;
constexpr double kNearlyAStep = 0.85;
constexpr double kMostSymbols = 256;

// Whether another row would hardly ever bring a new value, as with ratings, years and codes.
// Numbers between the seen ones would then be wrong.
bool HasShownItsValues(std::span<const SeenNumber> numbers) {
  const int64_t rows = CountRows(numbers);
  const int64_t seen_once = std::ranges::count(numbers, 1, &SeenNumber::count);
  // Amounts that are nearly always zero have not, however few the others are.
  const int64_t commonest = std::ranges::max(numbers, {}, &SeenNumber::count).count;
  return 4 * std::ssize(numbers) <= rows && 20 * seen_once <= rows &&
         4 * seen_once <= rows - commonest;
}

// Whether the gap below numbers[index] is so much wider than those around it that nothing lies in
// it.
bool FollowsAVoid(std::span<const SeenNumber> numbers, int64_t index) {
  constexpr int64_t kReach = 4;
  constexpr double kVoidFactor = 12;
  const auto gap = [&](int64_t i) { return numbers[i].number - numbers[i - 1].number; };
  int64_t balance = 0;
  for (int64_t i = std::max<int64_t>(1, index - kReach);
       i <= index + kReach && i < std::ssize(numbers); ++i) {
    balance += gap(index) > kVoidFactor * gap(i) ? 1 : -1;
  }
  return balance > 0;
}

// The span that stands for numbers[begin, end). It reaches a little into the gaps on both sides,
// but never past their middles, nor past the column's range.
void SetSpan(std::span<const SeenNumber> numbers, int64_t begin, int64_t end, const Grid& grid,
             v1::Piece& span) {
  const double low = numbers[begin].number;
  const double high = numbers[end - 1].number;
  const double below = begin == 0 ? 0 : low - numbers[begin - 1].number;
  const double above = end == std::ssize(numbers) ? 0 : numbers[end].number - high;
  const double spacing = end - begin > 1 ? (high - low) / static_cast<double>(end - begin - 1)
                                         : std::min(below, above);
  const double unit = UnitOf(numbers.subspan(begin, end - begin));
  const double step = grid.StepFor(unit);
  const auto reach = [&](double gap) {
    return std::floor(0.499 * std::min(gap, spacing) / step) * step;
  };
  span.set_low(OnGrid(low - reach(below), unit));
  span.set_high(OnGrid(high + reach(above), unit));
  span.set_step(step);
  span.set_unit(unit);
}

std::vector<int32_t> AddPieces(std::span<const SeenNumber> numbers, const NumberNeeds& needs,
                               v1::ColumnCoding& coding) {
  const auto is_kept = [&](int64_t i) {
    return needs.keep_all || numbers[i].keep ||
           numbers[i].holders >= std::max(kFrequentCount, needs.threshold);
  };
  const int64_t rows = CountRows(numbers);
  const Grid grid(numbers);
  std::vector<int32_t> pieces;
  int64_t rows_below = 0;
  for (int64_t begin = 0, end = 0; begin < std::ssize(numbers); begin = end) {
    v1::Piece& piece = *coding.add_pieces();
    piece.set_count(numbers[end++].count);
    if (is_kept(begin)) {
      if (!numbers[begin].text.empty()) piece.set_text(numbers[begin].text);
      piece.set_low(numbers[begin].number);
      piece.set_high(numbers[begin].number);
    } else {
      // Spans are short in the tails, where numbers thin out too fast to be drawn evenly.
      const int64_t span_rows = std::clamp<int64_t>(std::min(rows_below, rows - rows_below) / 8, 2,
                                                    std::max<int64_t>(8, rows / kMostSpans));
      while (end < std::ssize(numbers) && !is_kept(end) && piece.count() < span_rows &&
             !FollowsAVoid(numbers, end)) {
        piece.set_count(piece.count() + numbers[end++].count);
      }
      SetSpan(numbers, begin, end, grid, piece);
    }
    rows_below += piece.count();
    pieces.resize(end, coding.pieces_size() - 1);
  }
  return pieces;
}

// Symbols take even steps on a scale that is half rank and half log odds, so that they narrow in
// the tails. A piece that is nearly a step has a symbol to itself.
void AddSymbols(int64_t rows, v1::ColumnCoding& coding) {
  const auto total = static_cast<double>(rows);
  const double symbols = std::min(kMostSymbols, std::max(16.0, 3 * std::sqrt(total)));
  const auto scale = [&](double rows_below) {
    const double log_odds = std::log((rows_below + 8) / (total - rows_below + 8));
    return symbols * (0.7 * rows_below / total + 0.3 * log_odds / (2 * std::log(total / 8 + 1)));
  };
  double rows_below = 0;
  double symbol_start = scale(0);
  for (int32_t piece = 0; piece < coding.pieces_size(); ++piece) {
    const double start = scale(rows_below);
    rows_below += static_cast<double>(coding.pieces(piece).count());
    const bool begins_symbol = coding.pieces_size() <= symbols ||
                               start - symbol_start > kNearlyAStep ||
                               scale(rows_below) - start > kNearlyAStep;
    if (piece > 0 && begins_symbol) {
      coding.add_symbol_ends(piece);
      symbol_start = start;
    }
  }
  coding.add_symbol_ends(coding.pieces_size());
}

// The numbers with their outliers moved.
struct SafeNumbers {
  std::vector<SeenNumber> numbers;
  // For each of the input's, an index into them or `kWithheldPiece`.
  std::vector<int32_t> indices;
};

// An outlier that is moved onto another number joins it, unless all must stay apart.
SafeNumbers Merge(std::span<const SeenNumber> numbers, std::span<const double> moved,
                  bool keep_apart) {
  SafeNumbers safe;
  for (size_t i = 0; i < numbers.size(); ++i) {
    const bool is_outlier = moved[i] != numbers[i].number;
    const bool meets_previous = i > 0 && moved[i - 1] == moved[i];
    const bool meets_next = i + 1 < moved.size() && moved[i + 1] == moved[i];
    if (keep_apart && is_outlier && (meets_previous || meets_next)) {
      safe.indices.push_back(kWithheldPiece);
      continue;
    }
    // Two spellings of one number stay apart. Only an outlier has no holders.
    if (keep_apart || !meets_previous || (!is_outlier && safe.numbers.back().holders > 0)) {
      safe.numbers.push_back({.number = moved[i]});
    }
    SeenNumber& merged = safe.numbers.back();
    const int64_t count = merged.count + numbers[i].count;
    if (!is_outlier) merged = numbers[i];
    merged.count = count;
    safe.indices.push_back(static_cast<int32_t>(safe.numbers.size() - 1));
  }
  return safe;
}

}  // namespace

std::vector<int32_t> AddNumberCoding(std::span<const SeenNumber> numbers, NumberNeeds needs,
                                     v1::ColumnCoding& coding) {
  if (numbers.empty()) return {};
  const bool is_closed = HasShownItsValues(numbers);
  auto [safe, pieces] =
      Merge(numbers, MoveOutliers(numbers, needs.threshold, is_closed), needs.keep_all);
  needs.keep_all |= is_closed;
  const std::vector<int32_t> piece_of_safe = AddPieces(safe, needs, coding);
  AddSymbols(CountRows(safe), coding);
  for (int32_t& piece : pieces) {
    if (piece != kWithheldPiece) piece = piece_of_safe[piece];
  }
  return pieces;
}

}  // namespace tabgen
