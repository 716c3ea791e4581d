#include "core/row_chunk.h"

#include <memory>
#include <string>
#include <vector>

#include "arrow/array/array_primitive.h"
#include "arrow/buffer.h"
#include "arrow/io/memory.h"
#include "arrow/ipc/reader.h"
#include "arrow/record_batch.h"

#include "core/table_reader.h"
#include "tests/core/round_trip.h"
#include "tests/status_testing.h"

namespace tabgen {
namespace {

class RowChunkTest : public testing::Test {
 protected:
  RowChunkTest() {
    layout.mutable_dialect()->set_separator(";");
    layout.mutable_dialect()->set_header(true);
  }

  v1::Column& Add(const std::string& name, v1::ColumnType type,
                  const std::vector<std::string>& texts) {
    TextCells& cells = columns.emplace_back();
    for (const std::string& text : texts) {
      cells.text += text;
      cells.EndCell();
    }
    v1::Column& column = *layout.add_columns();
    column.set_name(name);
    column.set_type(type);
    column.add_missing_spellings("");
    return column;
  }

  void AddEachType() {
    Add("a;b", v1::COLUMN_TYPE_CATEGORY, {"x,y", "\"q\"\n", "", " z"});
    Add("id", v1::COLUMN_TYPE_INTEGER, {"9007199254740993", "", "oops", "-1"});
    Add("kg", v1::COLUMN_TYPE_DECIMAL, {"0,430", "2,0", "", "1e2"})
        .mutable_number_format()
        ->set_decimal_comma(true);
    Add("ok", v1::COLUMN_TYPE_BOOLEAN, {"Yes", "No", "", "Yes"});
  }

  std::string Chunk() const { return WriteRowChunk(layout, columns).value(); }
  std::string Convert(const ConvertOptions& options) const {
    return ConvertRowChunk(Chunk(), options).value();
  }

  v1::TableLayout layout;
  std::vector<TextCells> columns;
};

TEST_F(RowChunkTest, KeepsTheSeparatorOnlyIfTheReaderAllowsIt) {
  Add("a", v1::COLUMN_TYPE_CATEGORY, {"x,y"});
  Add("b", v1::COLUMN_TYPE_CATEGORY, {"z"});
  EXPECT_EQ(Convert({.format = v1::ROW_FORMAT_CSV, .separators = ",;"}), "x,y;z\n");
  EXPECT_EQ(Convert({.format = v1::ROW_FORMAT_CSV, .separators = ",|"}), "\"x,y\",z\n");
  EXPECT_THAT(ConvertRowChunk(Chunk(), {.separators = "\n"}),
              FailsWith(absl::StatusCode::kInvalidArgument, "cannot be the separator"));
}

TEST_F(RowChunkTest, WritesCsvWithMinimalQuotes) {
  AddEachType();
  EXPECT_EQ(Convert({.format = v1::ROW_FORMAT_CSV, .starts_file = true}),
            "\"a;b\";id;kg;ok\n"
            "x,y;9007199254740993;0,430;Yes\n"
            "\"\"\"q\"\"\n\";;2,0;No\n"
            ";oops;;\n"
            "\" z\";-1;1e2;Yes\n");
}

TEST_F(RowChunkTest, QuotesALoneEmptyCellAndAddsNoHeaderOfItsOwn) {
  layout.mutable_dialect()->set_header(false);
  Add("column_1", v1::COLUMN_TYPE_CATEGORY, {"x", ""});
  EXPECT_EQ(Convert({.format = v1::ROW_FORMAT_CSV, .starts_file = true}), "x\n\"\"\n");
}

TEST_F(RowChunkTest, WritesTypedJsonLines) {
  AddEachType();
  EXPECT_EQ(Convert({.format = v1::ROW_FORMAT_JSON_LINES, .max_rows = 3}),
            R"({"a;b":"x,y","id":9007199254740993,"kg":0.43,"ok":true}
{"a;b":"\"q\"\n","id":null,"kg":2.0,"ok":false}
{"a;b":null,"id":null,"kg":null,"ok":null}
)");
}

TEST_F(RowChunkTest, WritesTypedArrow) {
  AddEachType();
  const auto source =
      std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(Convert({})));
  const auto batch =
      arrow::ipc::RecordBatchStreamReader::Open(source).ValueOrDie()->Next().ValueOrDie();
  EXPECT_EQ(batch->schema()->ToString(), "a;b: string\nid: int64\nkg: double\nok: bool");
  EXPECT_EQ(arrow::Int64Array(batch->column_data(1)).Value(0), 9007199254740993);
  EXPECT_EQ(arrow::DoubleArray(batch->column_data(2)).Value(0), 0.43);
  for (const auto& column : batch->columns()) EXPECT_TRUE(column->IsNull(2));
}

TEST_F(RowChunkTest, TypesDatesAndKeepsUnitsAndZerosAsText) {
  const auto add_times = [&](const std::string& name, const char* pattern, const char* cell) {
    v1::TimeFormat* format =
        Add(name, v1::COLUMN_TYPE_DATETIME, {cell, "0000"}).mutable_time_format();
    format->add_patterns(pattern);
    return format;
  };
  add_times("day", "%d.%m.%Y", "31.12.1969")->set_unit(v1::TIME_UNIT_DAY);
  v1::TimeFormat* clock = add_times("clock", "%H:%M", "00:02");
  clock->set_unit(v1::TIME_UNIT_MINUTE);
  clock->set_time_of_day(true);
  v1::TimeFormat* at = add_times("at", "%Y-%m-%d %H:%M%z", "1970-01-01 01:01+01:00");
  at->set_unit(v1::TIME_UNIT_MINUTE);
  at->add_offsets()->set_seconds(3600);
  Add("zip", v1::COLUMN_TYPE_INTEGER, {"02116", ""}).mutable_number_format()->set_padded_digits(5);
  Add("length", v1::COLUMN_TYPE_INTEGER, {"90 min", ""})
      .mutable_number_format()
      ->mutable_unit()
      ->set_suffix(" min");

  ASSERT_OK_AND_ASSIGN(const Table typed, ReadTable(Convert({}), "t.arrows", {}));
  EXPECT_THAT(ColumnLines(typed),
              testing::ElementsAre("day: 1969-12-31 ~null", "clock: 00:02:00 ~null",
                                   "at: 1970-01-01T00:01:00Z ~null", "zip: 02116 ~null",
                                   "length: 90 min ~null"));
}

TEST_F(RowChunkTest, TakesARangeOfRows) {
  Add("n", v1::COLUMN_TYPE_INTEGER, {"1", "22", "333", "4444"});
  EXPECT_EQ(Convert({.format = v1::ROW_FORMAT_CSV, .skip_rows = 1, .max_rows = 2}), "22\n333\n");
  EXPECT_EQ(Convert({.format = v1::ROW_FORMAT_CSV, .skip_rows = 4}), "");
  EXPECT_THAT(ConvertRowChunk(Chunk(), {.skip_rows = 5}),
              FailsWith(absl::StatusCode::kOutOfRange, "chunk of 4"));
}

TEST_F(RowChunkTest, WritesOnlyTheHeaderForNoRows) {
  Add("n", v1::COLUMN_TYPE_INTEGER, {});
  EXPECT_EQ(Convert({.format = v1::ROW_FORMAT_CSV, .starts_file = true}), "n\n");
}

TEST_F(RowChunkTest, RefusesColumnsOfDifferentLengths) {
  AddEachType();
  columns.back().EndCell();
  EXPECT_THAT(WriteRowChunk(layout, columns), FailsWith(absl::StatusCode::kInvalidArgument, ""));
}

TEST_F(RowChunkTest, RefusesADamagedChunk) {
  AddEachType();
  const std::string chunk = Chunk();
  std::string not_utf8 = chunk;
  not_utf8[chunk.find("x,y")] = '\xFF';
  for (const std::string& bytes :
       {std::string(), chunk.substr(0, chunk.size() - 40), not_utf8, Convert({})}) {
    EXPECT_THAT(ConvertRowChunk(bytes, {.format = v1::ROW_FORMAT_JSON_LINES}),
                FailsWith(absl::StatusCode::kDataLoss, "damaged"));
  }
}

}  // namespace
}  // namespace tabgen
