#include "client/cli/row_output.h"

#include <filesystem>

#include "arrow/io/file.h"
#include "arrow/ipc/reader.h"

#include "core/row_chunk.h"
#include "tests/status_testing.h"
#include "tests/temp_folder.h"

namespace tabgen {
namespace {

namespace fs = std::filesystem;
using enum absl::StatusCode;

TEST(RowOutputTest, ReplacesAFileOnlyOnCommit) {
  const TempFolder folder;
  const fs::path file = folder.Write("rows.csv", "old");
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(file, folder.path() / "link.csv");
  for (const bool commit : {false, true}) {
    {
      ASSERT_OK_AND_ASSIGN(RowOutput output, RowOutput::Open(folder.path() / "link.csv"));
      EXPECT_OK(output.Write("new"));
      EXPECT_OK(commit ? output.Commit() : absl::OkStatus());
    }
    EXPECT_EQ(FileContents(file), commit ? "new" : "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
  }
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(RowOutputTest, RefusesABadPathAtOnce) {
  const TempFolder folder;
  EXPECT_THAT(RowOutput::Open(folder.path() / "rows.xlsx"), FailsWith(kInvalidArgument, ".jsonl"));
  EXPECT_THAT(RowOutput::Open(folder.path() / "no/rows.csv"), FailsWith(kNotFound, "no/rows.csv"));
  EXPECT_THAT(RowOutput::Open(folder.path()), FailsWith(kFailedPrecondition, "directory"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(RowOutputTest, JoinsArrowMessages) {
  v1::TableLayout layout;
  layout.add_columns()->set_name("letter");
  ASSERT_OK_AND_ASSIGN(const std::string message,
                       WriteRowChunk(layout, {{.text = "ab", .offsets = {0, 1, 2}}}));
  const TempFolder folder;
  const auto write = [&](const char* name) {
    RowOutput output = RowOutput::Open(folder.path() / name).value();
    EXPECT_OK(output.Write(message));
    EXPECT_OK(output.Write(message));
    EXPECT_OK(output.Commit());
    return arrow::io::ReadableFile::Open(folder.path() / name).ValueOrDie();
  };
  const auto file = arrow::ipc::RecordBatchFileReader::Open(write("rows.arrow")).ValueOrDie();
  EXPECT_EQ(file->CountRows().ValueOrDie(), 4);
  const auto stream = arrow::ipc::RecordBatchStreamReader::Open(write("rows.arrows")).ValueOrDie();
  EXPECT_EQ(stream->ToRecordBatches().ValueOrDie().size(), 2);
}

}  // namespace
}  // namespace tabgen
