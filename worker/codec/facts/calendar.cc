// Keeps a date or a time on the weekday and in the part of the day that its hidden columns say. The
// end of a gap has none, and is only kept out of the times that the calendar leaves out.
#include <algorithm>
#include <utility>
#include <vector>

#include "worker/codec/facts/fact.h"
#include "worker/codec/row_codec.h"
#include "worker/profile/timetable.h"

namespace tabgen {
namespace {

class ChosenPeriod final : public Fact {
 public:
  explicit ChosenPeriod(const FactParts& parts)
      : row_codec_(parts.row_codec), time_(*parts.stored.columns().rbegin()) {
    const int hidden = parts.stored.columns_size() - 1;
    const v1::Calendar& calendar = parts.stored.fact().calendar();
    if (calendar.weekly()) day_ = parts.stored.columns(0);
    if (!calendar.day_part_begins().empty()) part_ = parts.stored.columns(hidden - 1);
    const ColumnCodec& codec = parts.codec(hidden);
    const Timetable timetable(calendar, codec.column().time_format());
    times_.assign(PieceCount(day_), std::vector<Stretches>(PieceCount(part_)));
    const auto add = [&](Timetable::Period period, Interval numbers) {
      times_[period.day][period.part].push_back(codec.Between(numbers.low, numbers.high));
    };
    for (const v1::Piece& piece : codec.coding().pieces()) {
      if (!piece.has_low()) break;
      if (piece.high() > piece.low()) {
        timetable.VisitPeriods({piece.low(), piece.high()}, add);
      } else if (const auto period = timetable.PeriodOf(piece.low())) {
        add(*period, {piece.low(), piece.low()});
      }
    }
    // The hidden columns' last pieces stand for a cell that is no time, if there are such.
    times_.back().back().push_back(codec.labels());
    for (std::vector<Stretches>& of_day : times_) {
      for (Stretches& times : of_day) times = Unite(std::move(times));
    }
  }

  void Restrict(int32_t column, PartialRow row, Allowed& allowed) const override {
    const auto piece_of = [&](int32_t hidden) { return hidden == kNone ? 0 : row[hidden].piece; };
    if (column == time_) {
      allowed.Intersect(times_[piece_of(day_)][piece_of(part_)]);
      return;
    }
    // Looks ahead, so that a hidden column never chooses what the time's other facts rule out. If
    // they rule out everything, the dead end is theirs to report.
    Allowed times;
    if (row_codec_.FindAllowed(row_codec_.FieldOf(time_), row, times, /*ignored=*/this)) return;
    const auto is_open = [&](const Stretches& period) { return times.Overlaps(period); };
    Stretches open;
    for (int32_t piece = 0; piece < PieceCount(column); ++piece) {
      if (column == day_ ? std::ranges::any_of(times_[piece], is_open)
                         : is_open(times_[piece_of(day_)][piece])) {
        open.push_back(row_codec_.columns()[column].OfPiece(piece));
      }
    }
    allowed.Intersect(Unite(std::move(open)));
  }

 private:
  static constexpr int32_t kNone = -1;

  int32_t PieceCount(int32_t hidden) const {
    return hidden == kNone ? 1 : row_codec_.coding().columns(hidden).pieces_size();
  }

  const RowCodec& row_codec_;
  int32_t time_;
  int32_t day_ = kNone;
  int32_t part_ = kNone;
  // By the weekday's piece, and then by that of the part of the day.
  std::vector<std::vector<Stretches>> times_;
};

class OpenTimes final : public Fact {
 public:
  explicit OpenTimes(const FactParts& parts)
      : row_codec_(parts.row_codec),
        codec_(parts.codec(0)),
        calendar_(JoinDayParts(parts.stored.fact().calendar())) {}

  void Restrict(int32_t column, PartialRow row, Allowed& allowed) const override {
    const double start = row_codec_.Computed(column, row);
    const v1::Range& range = codec_.coding().result_range();
    const Interval ends = {std::max(range.low(), start + codec_.Extent().low),
                           std::min(range.high(), start + codec_.Extent().high)};
    Stretches open;
    Timetable(calendar_, codec_.column().time_format())
        .VisitPeriods(ends, [&](Timetable::Period /*period*/, Interval numbers) {
          open.push_back(codec_.Within(numbers, start));
        });
    open = Unite(std::move(open));
    // Where no gap of the input's leads to an open time, the gap counts for more.
    if (!allowed.Overlaps(open)) return;
    open.push_back(codec_.labels());
    allowed.Intersect(open);
  }

 private:
  const RowCodec& row_codec_;
  const ColumnCodec& codec_;
  v1::Calendar calendar_;
};

}  // namespace

std::unique_ptr<Fact> MakeCalendar(const FactParts& parts) {
  if (parts.stored.columns_size() == 1) return std::make_unique<OpenTimes>(parts);
  return std::make_unique<ChosenPeriod>(parts);
}

}  // namespace tabgen
