#include "core/file_kind.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "core/quoted.h"

namespace tabgen {
namespace {

constexpr auto kKinds = std::to_array<FileKind>({
    {.extension = ".csv", .separators = ",;|"},
    {.extension = ".tsv", .separators = "\t"},
    {.extension = ".txt"},
    {.extension = ".data"},
    {.extension = ".jsonl", .format = v1::FILE_FORMAT_JSON_LINES},
    {.extension = ".ndjson", .format = v1::FILE_FORMAT_JSON_LINES},
    {.extension = ".json", .format = v1::FILE_FORMAT_JSON},
    {.extension = ".parquet", .format = v1::FILE_FORMAT_PARQUET},
    {.extension = ".pq", .format = v1::FILE_FORMAT_PARQUET},
    {.extension = ".arrow", .format = v1::FILE_FORMAT_ARROW_IPC},
    {.extension = ".feather", .format = v1::FILE_FORMAT_ARROW_IPC},
    {.extension = ".ipc", .format = v1::FILE_FORMAT_ARROW_IPC},
    {.extension = ".arrows", .format = v1::FILE_FORMAT_ARROW_IPC, .is_stream = true},
});

}  // namespace

bool IsColumnar(v1::FileFormat format) {
  return format == v1::FILE_FORMAT_PARQUET || format == v1::FILE_FORMAT_ARROW_IPC;
}

absl::StatusOr<FileKind> KindOfFile(std::string_view file_name) {
  const std::string lower = absl::AsciiStrToLower(file_name.substr(file_name.rfind('/') + 1));
  std::string_view name = lower;
  const bool gzipped = absl::ConsumeSuffix(&name, ".gz");
  const std::string_view extension = name.substr(std::min(name.rfind('.'), name.size()));
  if (extension.empty()) return FileKind{.gzipped = gzipped};

  const auto* const found = std::ranges::find(kKinds, extension, &FileKind::extension);
  if (found == kKinds.end() || (gzipped && IsColumnar(found->format))) {
    return absl::InvalidArgumentError(
        absl::StrCat("the format ", Quoted(absl::StrCat(extension, gzipped ? ".gz" : "")),
                     " is not supported; use ", KnownExtensions()));
  }
  FileKind kind = *found;
  kind.gzipped = gzipped;
  return kind;
}

std::string KnownExtensions() {
  std::string text;
  std::string columnar;
  for (const FileKind& kind : kKinds) {
    absl::StrAppend(IsColumnar(kind.format) ? &columnar : &text, kind.extension, ", ");
  }
  return absl::StrCat(columnar, "or one of ", text, "which may be followed by .gz");
}

}  // namespace tabgen
