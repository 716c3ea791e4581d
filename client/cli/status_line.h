// Progress and notes, on standard error.
#pragma once

#include <string>
#include <string_view>

#include "absl/time/time.h"

#include "tabgen/v1/job_service.pb.h"

namespace tabgen {

// What is being done, and how far it has come.
struct Activity {
  // Such as `training`.
  std::string label;
  v1::Progress progress;
};

Activity ActivityOf(const v1::Job& job);

// Such as `training 40%, loss 9.214, 165 rows/s, 2m10s left`. If `width` is positive, the line is
// at most that long, and has a bar where there is room for one.
std::string FormatActivity(const Activity& activity, int width = 0);

// On a terminal, one line that is redrawn. Elsewhere, a line for each new label and every ten
// seconds.
class StatusLine {
 public:
  StatusLine();

  void Show(const Activity& activity);
  // Makes way for other output, until the next Show.
  void Clear();
  // Prints a line that stays.
  void Note(std::string_view text);

 private:
  bool redraws_;
  bool is_drawn_ = false;
  std::string last_label_;
  absl::Time last_time_;
};

}  // namespace tabgen
