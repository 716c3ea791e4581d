#include "server/process/supervisor.h"

#include <filesystem>
#include <optional>

#include "absl/synchronization/notification.h"
#include "absl/time/clock.h"
#include "gmock/gmock.h"

#include "tests/temp_folder.h"

namespace tabgen {
namespace {

using testing::StartsWith;

// Its workers are shell scripts, in which $0 is a folder and $2 is the worker's ID.
class SupervisorTest : public testing::Test {
 protected:
  void Start(const std::string& script, absl::Duration grace = absl::Minutes(1)) {
    supervisor_.emplace(SupervisorOptions{.command = {"/bin/sh", "-c", script, folder_.path()},
                                          .id_prefix = "p-",
                                          .grace = grace,
                                          .on_death = on_death_.AsStdFunction()});
  }

  // Waits for a script to write a file.
  std::string Await(const std::string& file) {
    while (FileContents(folder_.path() / file).empty()) absl::SleepFor(absl::Milliseconds(2));
    return FileContents(folder_.path() / file);
  }

  TempFolder folder_;
  testing::StrictMock<testing::MockFunction<void(const std::string&, const std::string&)>>
      on_death_;
  std::optional<Supervisor> supervisor_;
};

TEST_F(SupervisorTest, AWorkerThatEndsIsReportedAndReplaced) {
  EXPECT_CALL(on_death_, Call(StartsWith("p-"), "exited with status 3"));
  Start("mkdir $0/once 2>/dev/null && exit 3; printf $2 > $0/id; exec sleep 100");
  const std::string id = Await("id");

  absl::Notification killed;
  EXPECT_CALL(on_death_, Call(id, StartsWith("was ended by signal 9"))).WillOnce([&] {
    killed.Notify();
  });
  supervisor_->Kill("not one of these");
  supervisor_->Kill(id);
  killed.WaitForNotification();
}

TEST_F(SupervisorTest, AShutdownLetsWorkersFinish) {
  Start(
      "trap 'printf saved > $0/checkpoint; exit' TERM; echo > $0/ready; while sleep 0.01; do :; "
      "done");
  Await("ready");
  supervisor_.reset();
  EXPECT_EQ(FileContents(folder_.path() / "checkpoint"), "saved");
}

TEST_F(SupervisorTest, AShutdownKillsAWorkerThatOutlastsTheGrace) {
  Start("trap '' TERM; printf $$ > $0/pid; exec sleep 1000", absl::Milliseconds(10));
  const std::string pid = Await("pid");
  supervisor_.reset();
  EXPECT_FALSE(std::filesystem::exists("/proc/" + pid));
}

}  // namespace
}  // namespace tabgen
