#include "client/cli/status_line.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"

#include "client/cli/display.h"
#include "client/cli/printable.h"

namespace tabgen {
namespace {

constexpr std::string_view kEraseLine = "\r\x1B[K";
constexpr int kWidestBar = 24;

bool CanRedraw() {
  return isatty(STDERR_FILENO) && absl::NullSafeStringView(std::getenv("TERM")) != "dumb";
}

// Leaves the last column free, since writing there wraps on some terminals.
int UsableWidth() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col - 1 : 79;
}

}  // namespace

Activity ActivityOf(const v1::Job& job) {
  if (job.state() == v1::JOB_STATE_QUEUED) {
    const std::string need = Printable(job.progress().detail());
    return {.label = need.empty() ? "waiting for a worker" : "waiting: the job " + need};
  }
  if (job.state() != v1::JOB_STATE_RUNNING) return {.label = Word(job.state())};
  return {.label = Word(job.progress().phase()), .progress = job.progress()};
}

std::string FormatActivity(const Activity& activity, int width) {
  const v1::Progress& progress = activity.progress;
  const bool has_total = progress.total() > 0;
  const double share =
      has_total
          ? std::clamp(static_cast<double>(progress.done()) / static_cast<double>(progress.total()),
                       0.0, 1.0)
          : 0;
  std::vector<std::string> facts;
  if (has_total) facts.push_back(absl::StrCat(static_cast<int>(100 * share), "%"));
  if (progress.loss() != 0) facts.push_back(std::format("loss {:.3f}", progress.loss()));
  if (progress.rows_per_second() > 0) {
    facts.push_back(std::format("{:.0f} rows/s", progress.rows_per_second()));
  }
  if (progress.has_time_left()) {
    facts.push_back(FormatSeconds(progress.time_left().seconds()) + " left");
  }
  if (!progress.detail().empty()) facts.push_back(Printable(progress.detail()));
  const std::string tail = facts.empty() ? "" : " " + absl::StrJoin(facts, ", ");

  std::string line = activity.label;
  const int bar = std::min(kWidestBar, width - static_cast<int>(line.size() + tail.size()) - 3);
  if (has_total && bar >= 5) {
    const int filled = static_cast<int>(share * bar);
    absl::StrAppend(&line, " [", std::string(filled, '#'), std::string(bar - filled, '-'), "]");
  }
  line += tail;
  return width > 0 ? line.substr(0, width) : line;
}

StatusLine::StatusLine() : redraws_(CanRedraw()) {}

void StatusLine::Show(const Activity& activity) {
  const absl::Duration interval = redraws_ ? absl::Milliseconds(100) : absl::Seconds(10);
  if (activity.label == last_label_ && absl::Now() - last_time_ < interval) return;
  last_label_ = activity.label;
  last_time_ = absl::Now();
  is_drawn_ = redraws_;
  std::cerr << (redraws_ ? absl::StrCat(kEraseLine, FormatActivity(activity, UsableWidth()))
                         : FormatActivity(activity) + "\n");
}

void StatusLine::Clear() {
  if (!is_drawn_) return;
  std::cerr << kEraseLine;
  is_drawn_ = false;
  last_label_.clear();
}

void StatusLine::Note(std::string_view text) {
  Clear();
  std::cerr << Printable(text) + "\n";
}

}  // namespace tabgen
