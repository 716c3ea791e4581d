#include "core/table_reader.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "arrow/buffer.h"
#include "arrow/io/compressed.h"
#include "arrow/io/memory.h"
#include "arrow/util/compression.h"

#include "core/csv/reader.h"
#include "core/quoted.h"

namespace tabgen {
namespace {

constexpr std::array<std::string_view, 4> kTextExtensions = {".csv", ".tsv", ".txt", ".data"};

// Stops soon after `limit` bytes, since a small file can unpack to any size.
arrow::Result<std::string> Gunzip(std::string packed, int64_t limit) {
  constexpr int64_t kBlockBytes = 1 << 20;
  ARROW_ASSIGN_OR_RAISE(const auto codec, arrow::util::Codec::Create(arrow::Compression::GZIP));
  const auto source =
      std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(packed)));
  ARROW_ASSIGN_OR_RAISE(const auto stream,
                        arrow::io::CompressedInputStream::Make(codec.get(), source));
  std::string text;
  while (std::ssize(text) <= limit) {
    ARROW_ASSIGN_OR_RAISE(const auto block, stream->Read(kBlockBytes));
    if (block->size() == 0) break;
    text.append(std::string_view(*block));
  }
  return text;
}

absl::StatusOr<Table> ReadByExtension(std::string contents, std::filesystem::path name,
                                      const v1::ReadOptions& options, const ReadLimits& limits) {
  const bool packed = name.extension() == ".gz";
  if (packed) name = name.stem();
  const std::string extension = name.extension().string();
  if (!extension.empty() && std::ranges::count(kTextExtensions, extension) == 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the format ", Quoted(extension), " is not supported; save the table as delimited text (",
        absl::StrJoin(kTextExtensions, ", "), ", or one of them with .gz)"));
  }
  if (packed) {
    arrow::Result<std::string> text = Gunzip(std::move(contents), limits.bytes);
    if (!text.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("the file is not whole gzip data (", text.status().message(),
                       "); compress it again, or drop .gz from its name if it is plain text"));
    }
    contents = *std::move(text);
  }
  if (std::ssize(contents) > limits.bytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the text is longer than the limit of ", limits.bytes, " bytes; use a sample of its rows"));
  }
  return ReadCsv(std::move(contents), options, limits);
}

}  // namespace

absl::StatusOr<Table> ReadTable(std::string contents, std::string_view file_name,
                                const v1::ReadOptions& options, const ReadLimits& limits) {
  absl::StatusOr<Table> table =
      ReadByExtension(std::move(contents), absl::AsciiStrToLower(file_name), options, limits);
  if (table.ok() || file_name.empty()) return table;
  return absl::Status(table.status().code(),
                      absl::StrCat(Quoted(file_name), ": ", table.status().message()));
}

}  // namespace tabgen
