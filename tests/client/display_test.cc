#include "client/cli/display.h"

#include <sstream>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "client/cli/printable.h"
#include "client/cli/profile/profile_text.h"
#include "client/cli/status_line.h"

namespace tabgen {
namespace {

TEST(DisplayTest, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("a\x1B[2J\n\x7F é\u009B \xFF\xC2"), R"(a\x1b[2J\x0a\x7f é\x9b \xff\xc2)");
  EXPECT_EQ(Printable("a\tb\r\n", "\t\n"), "a\tb\\x0d\n");
}

TEST(DisplayTest, AlignsColumnsByCharacters) {
  EXPECT_EQ(FormatTable({{"Zürich", "1"}, {"\a", "22"}}), "Zürich  1\n\\x07    22\n");
}

TEST(DisplayTest, WritesQuantities) {
  EXPECT_EQ(FormatBytes(3 << 19), "1.5 MiB");
  EXPECT_EQ(FormatSeconds(3725), "1h02m");
}

TEST(DisplayTest, ShowsAReservedCellAsAWord) {
  v1::Profile profile;
  profile.add_facts()->mutable_implication()->add_rules()->set_condition("\uFDD0null");
  std::ostringstream text;
  PrintProfile(profile, text);
  EXPECT_THAT(text.str(), testing::HasSubstr(R"("null" =>)"));
}

TEST(DisplayTest, SaysWhatAQueuedJobNeeds) {
  v1::Job job;
  job.set_state(v1::JOB_STATE_QUEUED);
  EXPECT_EQ(FormatActivity(ActivityOf(job)), "waiting for a worker");
  job.mutable_progress()->set_detail("needs a cuda worker");
  EXPECT_EQ(FormatActivity(ActivityOf(job)), "waiting: the job needs a cuda worker");
}

TEST(DisplayTest, FitsProgressToTheTerminal) {
  Activity activity{.label = "training"};
  activity.progress.set_done(1);
  activity.progress.set_total(2);
  activity.progress.set_loss(9.2141);
  activity.progress.set_rows_per_second(165.2);
  activity.progress.mutable_time_left()->set_seconds(130);
  EXPECT_EQ(FormatActivity(activity), "training 50%, loss 9.214, 165 rows/s, 2m10s left");
  EXPECT_EQ(FormatActivity(activity, 57),
            "training [###---] 50%, loss 9.214, 165 rows/s, 2m10s left");
  EXPECT_EQ(FormatActivity(activity, 12), "training 50%");
}

}  // namespace
}  // namespace tabgen
