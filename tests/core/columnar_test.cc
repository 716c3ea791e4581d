#include <memory>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "arrow/array.h"
#include "arrow/array/util.h"
#include "arrow/extension/uuid.h"
#include "arrow/io/memory.h"
#include "arrow/ipc/writer.h"
#include "arrow/json/from_string.h"
#include "arrow/scalar.h"
#include "arrow/table.h"
#include "arrow/util/compression.h"
#include "arrow/util/key_value_metadata.h"
#include "parquet/arrow/writer.h"

#include "core/columnar/ipc.h"
#include "core/table_reader.h"
#include "tests/core/round_trip.h"
#include "tests/status_testing.h"

namespace tabgen {
namespace {

using arrow::TimeUnit;
using testing::ElementsAre;
using TypePtr = std::shared_ptr<arrow::DataType>;
using BatchPtr = std::shared_ptr<arrow::RecordBatch>;

auto Refused(std::string_view text) { return FailsWith(absl::StatusCode::kInvalidArgument, text); }

BatchPtr Batch(const std::shared_ptr<arrow::Array>& array, bool nullable = true) {
  return arrow::RecordBatch::Make(arrow::schema({arrow::field("c", array->type(), nullable)}),
                                  array->length(), {array});
}

BatchPtr Batch(const TypePtr& type, const std::string& json) {
  return Batch(arrow::json::ArrayFromJSONString(type, json).ValueOrDie());
}

std::string Stream(const BatchPtr& batch) {
  return WriteIpcStream({batch->schema(), {batch}}).ValueOrDie();
}

std::string Parquet(const BatchPtr& batch,
                    const std::shared_ptr<parquet::ArrowWriterProperties>& properties =
                        parquet::default_arrow_writer_properties()) {
  const auto sink = arrow::io::BufferOutputStream::Create().ValueOrDie();
  EXPECT_EQ(parquet::arrow::WriteTable(**arrow::Table::FromRecordBatches({batch}),
                                       arrow::default_memory_pool(), sink, batch->num_rows(),
                                       parquet::default_writer_properties(), properties),
            arrow::Status::OK());
  return (*sink->Finish())->ToString();
}

Table Read(const BatchPtr& batch) { return ReadTable(Stream(batch), "t.arrows", {}).value(); }

BatchPtr WriteBatch(const Table& table) {
  const std::string stream = WriteTable(table, "t.arrows", table.row_count()).value();
  const BatchPtr batch = ReadIpcStream(arrow::Buffer::FromString(stream))->batches.at(0);
  EXPECT_EQ(batch->ValidateFull(), arrow::Status::OK());
  return batch;
}

// The batch comes back whole, and its cells come back through each kind of file.
void ExpectRoundTrip(const BatchPtr& batch) {
  const Table table = Read(batch);
  const BatchPtr written = WriteBatch(table);
  EXPECT_TRUE(written->schema()->Equals(*batch->schema())) << written->schema()->ToString();
  EXPECT_TRUE(written->Equals(*batch, arrow::EqualOptions().nans_equal(true)))
      << written->ToString() << batch->ToString();
  for (const std::string name : {"t.arrow", "t.parquet"}) {
    ASSERT_OK_AND_ASSIGN(const std::string file, WriteTable(table, name, 1));
    ASSERT_OK_AND_ASSIGN(const Table again, ReadTable(file, name, {}));
    EXPECT_EQ(ColumnLines(again), ColumnLines(table)) << name;
  }
}

TEST(Columnar, SpellsEachTypeAndWritesItBack) {
  struct Case {
    TypePtr type;
    std::string json;
    std::string cells;
  };
  const std::vector<Case> cases = {
      {arrow::boolean(), "[true, null, false]", "true ~null false"},
      {arrow::int8(), "[-128, 127]", "-128 127"},
      {arrow::int64(), "[-9223372036854775808, null]", "-9223372036854775808 ~null"},
      {arrow::uint64(), "[18446744073709551615]", "18446744073709551615"},
      {arrow::float16(), "[1.5]", "1.5"},
      {arrow::float32(), "[0.1, 22]", "0.1 22.0"},
      {arrow::float64(), "[0.00001, 1e300, NaN, -Inf]", "0.00001 1e+300 NaN -inf"},
      {arrow::decimal32(5, 2), R"(["-0.05", "123.40"])", "-0.05 123.40"},
      {arrow::decimal128(38, 10), R"(["0.0000000000"])", "0.0000000000"},
      {arrow::decimal256(50, 0), R"(["-12345678901234567890123456789012345678901"])",
       "-12345678901234567890123456789012345678901"},
      {arrow::utf8(), R"(["02116", "", null])", "02116  ~null"},
      {arrow::large_utf8(), R"(["a"])", "a"},
      {arrow::utf8_view(), R"(["more than twelve bytes", null])", "more than twelve bytes ~null"},
      {arrow::binary(), R"(["text"])", "text"},
      {arrow::large_binary(), R"(["\u0000z", ""])", "007a "},
      {arrow::fixed_size_binary(2), R"(["\u0000z", null])", "007a ~null"},
      {arrow::date32(), "[-1, 19782]", "1969-12-31 2024-02-29"},
      {arrow::date64(), "[86400000]", "1970-01-02"},
      {arrow::time32(TimeUnit::SECOND), "[3661]", "01:01:01"},
      {arrow::time64(TimeUnit::NANO), "[1000, 0]", "00:00:00.000001 00:00:00.000000"},
      {arrow::timestamp(TimeUnit::NANO), "[60000000000]", "1970-01-01T00:01:00"},
      {arrow::timestamp(TimeUnit::MILLI, "Europe/Oslo"), "[-1]", "1969-12-31T23:59:59.999Z"},
      {arrow::timestamp(TimeUnit::MICRO), "[9223372036854775807]", "294247-01-10T04:00:54.775807"},
      {arrow::duration(TimeUnit::MILLI), "[-90]", "-90"},
      {arrow::dictionary(arrow::int8(), arrow::utf8()), R"([null, "b", "a", "b"])", "~null b a b"},
      {arrow::null(), "[null]", "~null"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.type->ToString());
    const BatchPtr batch = Batch(c.type, c.json);
    EXPECT_THAT(ColumnLines(Read(batch)), ElementsAre("c: " + c.cells));
    ExpectRoundTrip(batch);
  }
}

TEST(Columnar, RandomBitsComeBackExactly) {
  for (const TypePtr& type :
       {arrow::int16(), arrow::uint32(), arrow::int64(), arrow::float32(), arrow::float64(),
        arrow::date32(), arrow::timestamp(TimeUnit::NANO, "UTC"), arrow::timestamp(TimeUnit::MILLI),
        arrow::fixed_size_binary(16), arrow::extension::uuid()}) {
    SCOPED_TRACE(type->ToString());
    std::mt19937_64 random(type->id());
    std::vector<uint64_t> bits(200);
    for (uint64_t& word : bits) word = random();
    ExpectRoundTrip(Batch(arrow::MakeArray(arrow::ArrayData::Make(
                              type, 100, {nullptr, arrow::Buffer::FromVector(bits)})),
                          /*nullable=*/false));
  }
}

TEST(Columnar, FlattensStructsListsAndMaps) {
  const TypePtr line = arrow::struct_({arrow::field("n", arrow::int16(), /*nullable=*/false)});
  const BatchPtr batch =
      Batch(arrow::struct_({{"xy", arrow::list(arrow::float32())},
                            {"lines", arrow::large_list(line)},
                            {"m", arrow::map(arrow::int32(), arrow::utf8())},
                            {"none", arrow::list(arrow::date32())}}),
            R"([{"xy": [1, 2], "lines": [{"n": 1}, null], "m": [[7, "a"]], "none": []},
                null,
                {"xy": [3, null], "lines": null, "m": [], "none": []}])");
  EXPECT_THAT(ColumnLines(Read(batch)),
              ElementsAre("c: {} ~null {}", "c.xy[0]: 1.0 ~unreached 3.0",
                          "c.xy[1]: 2.0 ~unreached ~null", "c.lines: 2 ~unreached ~null",
                          "c.lines[]: {} ~null", "c.lines[].n: 1 ~unreached", "c.m: 1 ~unreached 0",
                          "c.m[].key: 7", "c.m[].value: a", "c.none: [] ~unreached []"));
  ExpectRoundTrip(batch);
  ExpectRoundTrip(batch->Slice(1));
  EXPECT_THAT(WriteTable(Read(batch), "t.jsonl").value(),
              testing::StartsWith(
                  R"({"c":{"xy":[1.0,2.0],"lines":[{"n":1},null],"m":{"7":"a"},"none":[]}})"));

  Table table = Read(batch);
  std::erase_if(table.columns, [](const TextColumn& column) {
    return column.name == "c.xy[0]" || column.name == "c.lines" || column.name == "c.m";
  });
  EXPECT_EQ(WriteBatch(table)->column(0)->type()->ToString(),
            "struct<xy: list<item: float>, none: list<item: date32[day]>>");
}

TEST(Columnar, KeepsTheSizeOfFixedLists) {
  ExpectRoundTrip(Batch(arrow::fixed_size_list(arrow::int8(), 9), "[[1,2,3,4,5,6,7,8,9]]"));
  const BatchPtr pairs = Batch(arrow::fixed_size_list(arrow::int8(), 2), "[[1, 2], [3, null]]");
  ExpectRoundTrip(pairs);
  Table table = Read(pairs);
  table.columns.pop_back();
  EXPECT_TRUE(
      WriteBatch(table)->Equals(*Batch(arrow::fixed_size_list(arrow::int8(), 1), "[[1], [3]]")));
}

TEST(Columnar, KeepsTheOrderOfCommonLevelsAndNoOtherTraceOfTheRows) {
  const auto array = arrow::json::DictArrayFromJSONString(
      arrow::dictionary(arrow::int8(), arrow::utf8(), /*ordered=*/true),
      "[2, 2, 2, 2, 2, 0, 0, 0, 0, 0, 1]", R"(["low", "secret", "high"])");
  Table table = Read(Batch(*array)->ReplaceSchemaMetadata(
      arrow::key_value_metadata({"pandas", "bounds"}, {"{}", "secret"})));
  table.columns[0].codes.pop_back();
  const BatchPtr written = WriteBatch(table);
  EXPECT_EQ(arrow::DictionaryArray(written->column_data(0)).dictionary()->ToString(),
            "[\n  \"low\",\n  \"high\"\n]");
  EXPECT_THAT(written->schema()->metadata()->keys(), ElementsAre("pandas"));
}

TEST(Columnar, ReadsTheFarDatesOfSparksOldTimestamps) {
  const BatchPtr batch = Batch(arrow::timestamp(TimeUnit::MILLI), R"(["9999-12-31"])");
  const std::string file = Parquet(
      batch,
      parquet::ArrowWriterProperties::Builder().enable_deprecated_int96_timestamps()->build());
  EXPECT_THAT(ColumnLines(ReadTable(file, "t.parquet", {}).value()),
              ElementsAre("c: 9999-12-31T00:00:00"));
}

TEST(Columnar, RoundsANumberToItsTypeOrSaysThatItDoesNotFit) {
  Table table = Read(Batch(arrow::decimal128(3, 1), R"(["1.0"])"));
  table.columns[0].values = {"12.36"};
  EXPECT_TRUE(WriteBatch(table)->Equals(*Batch(arrow::decimal128(3, 1), R"(["12.4"])")));
  table = Read(Batch(arrow::uint8(), "[1]"));
  table.columns[0].values = {"256"};
  EXPECT_THAT(WriteTable(table, "t.parquet"), Refused("\"256\" of column \"c\" does not fit"));
}

TEST(Columnar, RefusesWhatItCannotRead) {
  const BatchPtr batch = Batch(arrow::int8(), "[1, 2]");
  const std::string parquet = WriteTable(Read(batch), "t.parquet").value();
  EXPECT_THAT(ReadTable(parquet.substr(0, 50), "t.parquet", {}), Refused("not whole Parquet"));
  EXPECT_THAT(ReadTable(parquet, "t.arrow", {}), Refused("not whole Arrow IPC"));
  EXPECT_THAT(ReadTable(Stream(batch->Slice(2)), "t.arrow", {}), Refused("has no rows"));
  EXPECT_THAT(ReadTable(Stream(*batch->AddColumn(1, "c", batch->column(0))), "t.arrow", {}),
              Refused("names two columns \"c\""));
  EXPECT_THAT(ReadTable(Stream(Batch(arrow::month_interval(), "[1]")), "t.arrow", {}),
              Refused("column \"c\" has the type \"month_interval\""));
  EXPECT_THAT(ReadTable(parquet, "t.parquet", {}, {.rows = 1}), Refused("limit of 1 rows"));
  EXPECT_THAT(ReadTable(Stream(batch), "t.arrow", {}, {.cells = 1}), Refused("limit of 1 cells"));
  EXPECT_THAT(ReadTable(Stream(Batch(arrow::list(arrow::list(arrow::int8())), "[[]]")), "t.arrow",
                        {}, {.depth = 2}),
              Refused("column \"c[]\" is nested deeper"));
}

TEST(Columnar, RefusesASmallFileThatUnpacksToTooMuch) {
  constexpr ReadLimits kLimits = {.bytes = 100'000};
  const auto texts = arrow::MakeArrayFromScalar(*arrow::MakeScalar(std::string(1000, 'x')), 2000);
  const auto table = arrow::Table::FromRecordBatches({Batch(*texts)}).ValueOrDie();

  // Parquet's dictionary holds the text once, so the footer gives no warning.
  EXPECT_THAT(ReadTable(Parquet(Batch(*texts)), "t.parquet", {}, kLimits),
              Refused("unpacks to more than the limit of 100000 bytes"));

  // In one batch, and in many that are small enough.
  for (const int64_t batch_rows : {2000, 50}) {
    const auto sink = arrow::io::BufferOutputStream::Create().ValueOrDie();
    const auto writer = arrow::ipc::MakeFileWriter(
        sink, table->schema(), {.codec = *arrow::util::Codec::Create(arrow::Compression::ZSTD)});
    ASSERT_TRUE((*writer)->WriteTable(*table, batch_rows).ok() && (*writer)->Close().ok());
    EXPECT_THAT(ReadTable((*sink->Finish())->ToString(), "t.arrow", {}, kLimits),
                Refused("unpacks to more than the limit of 100000 bytes"));
  }
  const auto nulls = std::make_shared<arrow::NullArray>(int64_t{1} << 40);
  const auto lists = arrow::LargeListArray::FromArrays(
      **arrow::json::ArrayFromJSONString(arrow::int64(), absl::StrCat("[0,", nulls->length(), "]")),
      *nulls);
  for (const BatchPtr& batch : {Batch(nulls), Batch(*lists)}) {
    const auto sink = arrow::io::BufferOutputStream::Create().ValueOrDie();
    const auto writer = arrow::ipc::MakeStreamWriter(sink, batch->schema(), {.allow_64bit = true});
    ASSERT_TRUE((*writer)->WriteRecordBatch(*batch).ok());
    EXPECT_THAT(ReadTable((*sink->Finish())->ToString(), "t.arrows", {}),
                Refused("limit of 50000000 rows"));
  }
}

}  // namespace
}  // namespace tabgen
